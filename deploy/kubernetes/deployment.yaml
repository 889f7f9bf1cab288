apiVersion: apps/v1
kind: Deployment
metadata:
  name: fervor
spec:
  replicas: 2
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # or services' addresses would come as FERVOR_* variables
      terminationGracePeriodSeconds: 20  # a worker needs at most 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # numba uses only a cache that it can write to, so the image's compiled kernel is copied.
        - name: kernel
          image: fervor
          command: [cp, -r, /home/fervor/.cache/fervor, /tmp/]
          securityContext: &locked
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 100m, memory: 32Mi}
            limits: {memory: 128Mi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: worker
          image: fervor
          args: [worker]
          env:
            - {name: XDG_CACHE_HOME, value: /tmp}
          envFrom:
            - configMapRef: {name: fervor}
          ports:
            - {name: http, containerPort: 6066}
          securityContext: *locked
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}  # room to compile, on another kind of processor
          startupProbe:
            httpGet: {path: /metrics, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: secrets, mountPath: /etc/fervor, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
        - name: secrets
          secret: {secretName: fervor, defaultMode: 0440}
