# rancher/hardened-kubernetes is left out: its tag ends in a date that the version does not give.
registry: docker.io
version: "v{semver}+rke2r{build}"
tag: "v{semver}-rke2r{build}"
components:
  - {name: rke2-runtime, repository: rancher/rke2-runtime}
