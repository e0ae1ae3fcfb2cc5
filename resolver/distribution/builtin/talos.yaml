# The kubelet image is built apart from the others, and can lag behind them.
registry: registry.k8s.io
version: "v{semver}"
components:
  - {name: kube-apiserver}
  - {name: kube-controller-manager}
  - {name: kube-scheduler}
  - {name: kube-proxy}
  - {name: kubelet, registry: ghcr.io, repository: siderolabs/kubelet}
