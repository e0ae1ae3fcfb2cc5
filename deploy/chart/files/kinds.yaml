# The kinds that the binary knows. One with a `switch` is sent to it only when that
# key of the value `webhook` is true.
kinds:
  - {group: kamaji.clastix.io, resource: tenantcontrolplanes, versions: [v1alpha1]}
  - {group: cluster.x-k8s.io, resource: clusters, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, resource: kamajicontrolplanes, versions: [v1alpha1, v1alpha2]}
  - {group: controlplane.cluster.x-k8s.io, resource: kubeadmcontrolplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, resource: rke2controlplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, resource: kthreescontrolplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, resource: k0scontrolplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, resource: k0smotroncontrolplanes, versions: [v1beta1, v1beta2]}
  - {group: controlplane.cluster.x-k8s.io, resource: taloscontrolplanes, versions: [v1alpha3]}
  - {group: k0smotron.io, resource: clusters, versions: [v1beta1, v1beta2]}
  - {group: core.gardener.cloud, resource: shoots, versions: [v1beta1], switch: gardener}
  - {group: kubermatic.k8c.io, resource: clusters, versions: [v1], switch: kubermatic}
