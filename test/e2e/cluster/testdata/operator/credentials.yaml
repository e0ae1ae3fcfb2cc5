apiVersion: apps/v1
kind: Deployment
metadata: {name: operator}
spec:
  template:
    spec:
      initContainers:
        - name: tagprobe
          volumeMounts: [{name: registry, mountPath: /etc/registry}]
      volumes:
        - name: registry
          projected:
            sources: [{secret: {name: pull}}, {configMap: {name: ca}}]
