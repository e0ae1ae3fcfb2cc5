image: {repository: registry.example.com/tagprobe, tag: 1.2.3, pullSecrets: [ours]}
config:
  distributions:
    kubernetes:
      features: {autoscaler: ">=1.30"}
  admission:
    resources:
      - group: acme.example.com
        kind: ControlPlane
        resource: controlplanes
        versions: [v1, v2]
        distribution: kubernetes
        versionPath: spec.version
        features: {spec.autoscaler: autoscaler, metadata.labels.a: autoscaler, metadata.labels.b: autoscaler}
mounts: {secrets: [pull, token], configMaps: [ca, proxy.example.com]}
env: [{name: HTTPS_PROXY, value: "http://proxy.example.com:3128"}]
webhook: {failurePolicy: Fail, gardener: true, kubermatic: true}
tls: {mode: cert-manager, clientCAConfigMap: ca}
api: {enabled: true, tls: true, tokenSecret: token}
autoscaling: {enabled: true}
serviceAccountName: puller
podLabels: {team: platform}
podAnnotations: {example.com/owner: platform}
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]}}
networkPolicy:
  enabled: true
  from:
    api: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kyverno}}}]
  egressPorts: [443, 3128]
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}}
dashboard: {enabled: true}
