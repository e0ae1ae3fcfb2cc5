# The same rule as validating-policy.yaml, in Kyverno's older policy type.
# Needs the plain lookups: install the chart with api.enabled=true.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: tagprobe-version
spec:
  background: false
  rules:
    - name: version-exists
      match:
        any:
          - resources:
              kinds: [controlplane.cluster.x-k8s.io/*/KubeadmControlPlane]
              operations: [CREATE, UPDATE]
      context:
        - name: release
          variable:
            jmesPath: "request.object.spec.{version: version, registry: kubeadmConfigSpec.clusterConfiguration.imageRepository || ''}"
        - name: oldRelease
          variable:
            jmesPath: "request.oldObject.spec.{version: version, registry: kubeadmConfigSpec.clusterConfiguration.imageRepository || ''}"
            default: {}
        # The question goes as JSON, so the object's text cannot add parameters. The
        # dash keeps Kyverno from reading braces in that text as variables.
        - name: reply
          apiCall:
            method: POST
            service:
              url: http://tagprobe.tagprobe.svc:8585/v1/check
              headers: [{key: Content-Type, value: application/json}]
            data:
              - key: checks
                value: [{version: "{{- release.version }}", registry: "{{- release.registry }}"}]
            # An outage of tagprobe blocks no one.
            default: {results: [{allowed: true, message: not checked}]}
      # A pruned tag must not freeze the objects that use it, nor their finalizers.
      preconditions:
        all:
          - key: "{{ release != oldRelease && (request.object.metadata.deletionTimestamp || '') == '' }}"
            operator: Equals
            value: true
      validate:
        failureAction: Enforce
        allowExistingViolations: false
        message: "spec.version: {{- reply.results[0].message }}"
        deny:
          conditions:
            all:
              - key: "{{ reply.results[0].allowed }}"
                operator: Equals
                value: false
