# The last number counts the builds of a whole minor.
registry: public.ecr.aws/eks-distro/kubernetes
version: "v{semver}-eks-{major}-{minor}-{build}"
components:
  - {name: kube-apiserver}
  - {name: kube-controller-manager}
  - {name: kube-scheduler}
  - {name: kube-proxy}
