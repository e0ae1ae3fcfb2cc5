image:
  repository: 10.244.0.1:5000/tagprobe
  pullSecrets: [pull]
mounts:
  secrets: [pull]
  configMaps: [ca]
config:
  registries:
    10.244.0.1:5000/k8s:
      caFile: /etc/tagprobe/configmaps/ca/ca.crt
      auth: {dockerConfigFile: /etc/tagprobe/secrets/pull/.dockerconfigjson}
  distributions:
    kubernetes: {registry: "10.244.0.1:5000/k8s"}
