apiVersion: v2
name: tagprobe
description: Refuses Kubernetes versions that are not in the registry your nodes pull from
type: application
version: 0.1.0
appVersion: 0.1.0
# matchConditions are on by default from 1.28.
kubeVersion: ">=1.28.0-0"
