registry: ghcr.io
version: "v{semver}"
components:
  - {name: kubernetes, repository: loft-sh/kubernetes}
