# A base. An overlay names the image and the broker, and fills the secret: see docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, disruption-budget.yaml]
labels:
  - pairs: {app.kubernetes.io/name: fervor}
    includeSelectors: true
configMapGenerator:
  - name: fervor
    literals: [FERVOR_BROKER=kafka:9092]
secretGenerator:
  - name: fervor
