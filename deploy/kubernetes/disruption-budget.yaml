apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fervor
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: fervor}
