registry: quay.io
version: "v{semver}+k0s.{build}"
tag: "v{semver}-k0s.{build}"
components:
  - {name: k0s, repository: k0sproject/k0s}
