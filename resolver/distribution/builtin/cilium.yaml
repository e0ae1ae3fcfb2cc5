registry: quay.io
allowMinor: true
components:
  - {name: cilium, repository: cilium/cilium}
