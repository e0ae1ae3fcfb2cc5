apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: operator
resources: [operator.yaml]
components: [../../../../../deploy/sidecar]
images:
  - {name: localhost/tagprobe, newName: "10.244.0.1:5000/tagprobe", newTag: 0.0.0-e2e}
configMapGenerator:
  - {name: tagprobe-sidecar, files: [config.yaml]}
patches:
  - path: credentials.yaml
