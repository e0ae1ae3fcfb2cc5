# The kinds that the binary knows. One with a `switch` is sent to it only when that
# key of the value `webhook` is true.
kinds:
  - {group: kamaji.clastix.io, kind: TenantControlPlane, resource: tenantcontrolplanes, versions: [v1alpha1]}
  - {group: cluster.x-k8s.io, kind: Cluster, resource: clusters, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, kind: KamajiControlPlane, resource: kamajicontrolplanes, versions: [v1alpha1, v1alpha2]}
  - {group: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, resource: kubeadmcontrolplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, kind: RKE2ControlPlane, resource: rke2controlplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, kind: KThreesControlPlane, resource: kthreescontrolplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, kind: K0sControlPlane, resource: k0scontrolplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, kind: K0smotronControlPlane, resource: k0smotroncontrolplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, kind: TalosControlPlane, resource: taloscontrolplanes, versions: [v1alpha3]}
  - {group: k0smotron.io, kind: Cluster, resource: clusters, versions: [v1beta1, v1beta2]}
  - {group: core.gardener.cloud, kind: Shoot, resource: shoots, versions: [v1beta1], switch: gardener}
  - {group: kubermatic.k8c.io, kind: Cluster, resource: clusters, versions: [v1], switch: kubermatic}
