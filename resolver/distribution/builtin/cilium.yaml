registry: quay.io
version: "v{semver}"
allowMinor: true
components:
  - {name: cilium, repository: cilium/cilium}
