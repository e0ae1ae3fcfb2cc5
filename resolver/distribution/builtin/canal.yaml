# Canal has no image of its own. calico/node is the one that every release uses.
registry: quay.io
version: "v{semver}"
allowMinor: true
components:
  - {name: calico-node, repository: calico/node}
