# Adds tagprobe to each Deployment that has the label tagprobe/sidecar: "true".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: sidecar.yaml
    target: {kind: Deployment, labelSelector: tagprobe/sidecar=true}
# Replace this with a generator of the same name and `behavior: replace`.
configMapGenerator:
  - name: tagprobe-sidecar
    literals: ["config.yaml={}"]
