apiVersion: kamaji.clastix.io/v1alpha1
kind: TenantControlPlane
metadata:
  name: NAME
  namespace: default
  labels: {tenant.clastix.io: NAME, environment: production}
spec:
  dataStore: default
  controlPlane:
    deployment:
      replicas: 3
      serviceAccountName: default
      registrySettings:
        registry: registry.k8s.io
        apiServerImage: kube-apiserver
        controllerManagerImage: kube-controller-manager
        schedulerImage: kube-scheduler
      extraArgs:
        apiServer: [--audit-log-maxage=30, --oidc-issuer-url=https://login.example.com, --oidc-client-id=kubernetes]
        controllerManager: [--cloud-provider=external]
      resources:
        apiServer: {requests: {cpu: 500m, memory: 1Gi}}
        controllerManager: {requests: {cpu: 125m, memory: 256Mi}}
        scheduler: {requests: {cpu: 125m, memory: 256Mi}}
      nodeSelector: {node-role.kubernetes.io/tenants: ""}
      strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}}
    service: {serviceType: LoadBalancer}
  kubernetes:
    version: VERSION
    admissionControllers: [CertificateApproval, CertificateSigning, DefaultStorageClass, LimitRanger,
      MutatingAdmissionWebhook, NamespaceLifecycle, ResourceQuota, ServiceAccount, ValidatingAdmissionWebhook]
    kubelet: {cgroupfs: systemd, preferredAddressTypes: [InternalIP, ExternalIP, Hostname]}
  networkProfile:
    port: 6443
    certSANs: [NAME.clusters.example.com]
    clusterDomain: cluster.local
    podCidr: 10.244.0.0/16
    serviceCidr: 10.96.0.0/16
  addons:
    coreDNS: {}
    kubeProxy: {}
    konnectivity:
      agent: {image: registry.k8s.io/kas-network-proxy/proxy-agent, mode: DaemonSet}
      server: {image: registry.k8s.io/kas-network-proxy/proxy-server, port: 8132}
