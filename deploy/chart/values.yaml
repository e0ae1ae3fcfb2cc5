image:
  # Build the checkout's Dockerfile and push it to a registry of yours.
  repository: localhost/tagprobe
  # Defaults to the chart's appVersion. "TAG@sha256:…" pins a digest.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets with which nodes pull this image.
  pullSecrets: []

# tagprobe's configuration file. A change restarts the pods one by one. A kind that
# admission.resources adds also needs `resource` (its plural) and `versions` here.
config: {}

# Names of Secrets and ConfigMaps that `config` refers to: pull secrets, passwords, CA bundles.
mounts:
  # Each appears as /etc/tagprobe/secrets/NAME/KEY.
  secrets: []
  # Each appears as /etc/tagprobe/configmaps/NAME/KEY.
  configMaps: []

# More environment variables, such as HTTPS_PROXY, as in a container's spec.
env: []
logLevel: info

webhook:
  # Turn it off to serve lookups alone.
  enabled: true
  # What the API server does while it cannot reach tagprobe: Ignore or Fail.
  # An unreachable registry is a different matter, decided by config.onUnknown.
  failurePolicy: Ignore
  timeoutSeconds: 5
  # Objects in these go unchecked, as do those in the release's namespace unless it is "default".
  excludeNamespaces: [kube-system, kube-node-lease]
  # Gardener's Shoot and Kubermatic's Cluster have version lists of their own.
  gardener: false
  kubermatic: false

tls:
  # Where the certificate comes from: helm, cert-manager or secret.
  # Argo CD and other users of `helm template` need one of the last two.
  mode: helm
  # For cert-manager: an issuer of yours, {kind, name}, instead of the chart's own CA.
  issuerRef: {}
  # For secret: a kubernetes.io/tls Secret, and its CA as PEM text.
  secretName: ""
  caBundle: ""
  # A ConfigMap whose ca.crt must have signed each caller's certificate, the API server's too.
  clientCAConfigMap: ""
  # The pods' port. Firewalls of private GKE clusters let the API server reach this one.
  port: 10250

# Lookups and the status page show what private registries hold, so by default they are
# on the pod's loopback address, for `kubectl port-forward` alone.
api:
  # Serves them to other pods, on the Service's port 8585.
  enabled: false
  # Serves them to other pods over TLS, on port 443. Gatekeeper needs this.
  tls: false
  # A Secret whose key `token` callers must send as a bearer token.
  tokenSecret: ""

replicas: 2
autoscaling:
  enabled: false
  # `replicas` is the minimum.
  maxReplicas: 6
  targetCPUUtilization: 80
# Applies above one replica.
disruptionBudget:
  enabled: true

# GOMEMLIMIT is set to 80% of the memory limit.
resources:
  requests: {cpu: 50m, memory: 32Mi}
  limits: {memory: 128Mi}

# An account of yours, for a credential helper's cloud identity. It needs no RBAC.
serviceAccountName: ""
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}

networkPolicy:
  enabled: false
  # NetworkPolicy peers for each port. An empty list admits any source.
  from:
    tls: []
    api: []
    metrics: []
  # TCP ports of your registries, their token services and any proxy. DNS is always allowed.
  egressPorts: [443]

# These two need the Prometheus operator. Set the labels that your Prometheus selects.
serviceMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}
