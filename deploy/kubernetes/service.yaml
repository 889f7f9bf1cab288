apiVersion: v1
kind: Service
metadata:
  name: fervor
spec:
  ports:
    - {name: http, port: 6066, targetPort: http}
