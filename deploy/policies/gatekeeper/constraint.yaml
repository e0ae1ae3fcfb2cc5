# Write one constraint for each kind that holds a version.
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: TagprobeVersion
metadata:
  name: kubeadm-control-planes
spec:
  match:
    kinds:
      - apiGroups: [controlplane.cluster.x-k8s.io]
        kinds: [KubeadmControlPlane]
  parameters:
    versionPath: spec.version
    registryPath: spec.kubeadmConfigSpec.clusterConfiguration.imageRepository
