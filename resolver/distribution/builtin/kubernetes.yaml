registry: registry.k8s.io
version: "v{semver}"
components:
  - {name: kube-apiserver}
  - {name: kube-controller-manager}
  - {name: kube-scheduler}
  - {name: kube-proxy}
