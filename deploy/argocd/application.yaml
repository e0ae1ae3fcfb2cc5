# Set repoURL to your copy of this repository, and the image and registry to your own.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: tagprobe
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/tagprobe.git
    targetRevision: main
    path: deploy/chart
    helm:
      valuesObject:
        image:
          repository: registry.example.com/tagprobe
        # The default mode would make a new certificate at every comparison.
        tls:
          mode: cert-manager
        config:
          distributions:
            kubernetes:
              registry: mirror.example.com/k8s
  destination:
    server: https://kubernetes.default.svc
    namespace: tagprobe
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
    managedNamespaceMetadata:
      labels:
        pod-security.kubernetes.io/enforce: restricted
