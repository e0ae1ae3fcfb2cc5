# Adds tagprobe to each Deployment that has the label tagprobe/sidecar: "true".
# Your kustomization supplies config.yaml, in a ConfigMap named tagprobe-sidecar.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: sidecar.yaml
    target: {kind: Deployment, labelSelector: tagprobe/sidecar=true}
