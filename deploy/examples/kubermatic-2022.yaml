# The CNI rules that Kubermatic kept in Go code in 2022, as a tagprobe configuration.
#
#   tagprobe check v3.22 --config kubermatic-2022.yaml \
#     --distribution canal --from v3.20 --kubernetes 1.23
distributions:
  canal:
    policy:
      supported: ">=3.20 <3.24"
      deprecated: "3.8 || 3.19"
      default: "3.23"
      upgrades:
        maxMinorStep: 1
        allowDowngrade: true
        exceptions:
          - {from: "3.8", to: ">3.8"}
          - {from: "<3.22", to: "3.22", kubernetes: ">=1.23"}
  cilium:
    policy:
      supported: "1.11 || 1.12"
      default: "1.12"
      upgrades:
        maxMinorStep: 1
        allowDowngrade: true
