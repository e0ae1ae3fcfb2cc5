# tagprobe as a native sidecar (Kubernetes 1.29 and later). The pod's other containers
# reach it at http://127.0.0.1:8585. Without Kustomize, copy the container and the
# volume into your Deployment, and put config.yaml in a ConfigMap tagprobe-sidecar.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: your-operator
spec:
  template:
    spec:
      initContainers:
        - name: tagprobe
          image: localhost/tagprobe:0.1.0
          restartPolicy: Always
          args:
            - serve
            - --config=/etc/tagprobe/config.yaml
            - --listen=127.0.0.1:8585
            # The kubelet probes the pod's address, and cannot reach loopback.
            - --metrics-listen=:9585
            # It is stopped after its callers, so there is no one to wait for.
            - --drain-delay=0s
          env:
            - {name: GOMEMLIMIT, value: 100MiB}
          ports:
            - {name: tagprobe, containerPort: 9585}
          # There is no readiness probe: it would count against the whole pod.
          startupProbe:
            httpGet: {path: /healthz, port: tagprobe}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: tagprobe}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 128Mi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: tagprobe, mountPath: /etc/tagprobe}
      volumes:
        - {name: tagprobe, configMap: {name: tagprobe-sidecar}}
