# Nodes install a binary. The image shows that the release happened.
registry: docker.io
version: "v{semver}+k3s{build}"
tag: "v{semver}-k3s{build}"
components:
  - {name: k3s, repository: rancher/k3s}
