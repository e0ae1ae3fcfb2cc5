status:
  controlPlaneEndpoint: 192.0.2.40:6443
  observedGeneration: 7
  addons:
    coreDNS: {enabled: true, lastUpdate: &at "2026-09-21T16:40:52Z"}
    kubeProxy: {enabled: true, lastUpdate: *at}
    konnectivity:
      enabled: true
      agent: {name: konnectivity-agent, namespace: kube-system, mode: DaemonSet, lastUpdate: *at}
      certificate: &issued {secretName: payments-konnectivity-certificate, checksum: 5b1f0c7e9a3d42688c0e7d14f2a6b953, lastUpdate: *at}
      service: {name: payments, namespace: default, port: 8132}
  certificates:
    ca: {<<: *issued, secretName: payments-ca}
    apiServer: {<<: *issued, secretName: payments-api-server-certificate}
    apiServerKubeletClient: {<<: *issued, secretName: payments-api-server-kubelet-client-certificate}
    frontProxyCA: {<<: *issued, secretName: payments-front-proxy-ca-certificate}
    frontProxyClient: {<<: *issued, secretName: payments-front-proxy-client-certificate}
    sa: {<<: *issued, secretName: payments-sa-certificate}
  kubeconfig:
    admin: {<<: *issued, secretName: payments-admin-kubeconfig}
    controllerManager: {<<: *issued, secretName: payments-controller-manager-kubeconfig}
    scheduler: {<<: *issued, secretName: payments-scheduler-kubeconfig}
  kubernetesResources:
    version: {status: Ready}
    service: {name: payments, namespace: default, port: 6443, loadBalancer: {ingress: [{ip: 192.0.2.40}]}}
    deployment:
      name: payments
      namespace: default
      selector: kamaji.clastix.io/name=payments
      replicas: 3
      readyReplicas: 3
      conditions:
        - {type: Available, status: "True", reason: MinimumReplicasAvailable, lastTransitionTime: *at}
  storage:
    dataStoreName: default
    driver: etcd
    certificate: {<<: *issued, secretName: payments-datastore-certificate}
    config: {secretName: payments-datastore-config, checksum: 0d9e4c7ab2f1486390c5e8a17b6d3f24}
    setup: {schema: default_payments, user: default_payments, checksum: 0d9e4c7ab2f1486390c5e8a17b6d3f24, lastUpdate: *at}
