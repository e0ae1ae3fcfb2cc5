registries:
  10.244.0.1:5000:
    caFile: /etc/registry/ca.crt
    auth: {dockerConfigFile: /etc/registry/.dockerconfigjson}
distributions:
  kubernetes: {registry: "10.244.0.1:5000/k8s"}
  rke2: {registry: "10.244.0.1:5000/hub"}
