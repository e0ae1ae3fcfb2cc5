apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
  labels: {tagprobe/sidecar: "true"}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: operator}
    spec:
      imagePullSecrets: [{name: pull}]
      containers:
        - name: operator
          image: 10.244.0.1:5000/operator:1
          args: [--cert-dir=/tls]
          readinessProbe:
            httpGet: {path: /healthz, port: 9443, scheme: HTTPS}
            periodSeconds: 1
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts: [{name: tls, mountPath: /tls}]
      volumes: [{name: tls, secret: {secretName: serving}}]
---
apiVersion: v1
kind: Service
metadata: {name: operator}
spec:
  selector: {app.kubernetes.io/name: operator}
  ports: [{port: 443, targetPort: 9443}]
