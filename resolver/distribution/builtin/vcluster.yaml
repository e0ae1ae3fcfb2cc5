registry: ghcr.io
components:
  - {name: kubernetes, repository: loft-sh/kubernetes}
