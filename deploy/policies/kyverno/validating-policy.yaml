# Needs the plain lookups: install the chart with api.enabled=true.
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: tagprobe-version
spec:
  validationActions: [Deny]
  # An outage of tagprobe blocks no one.
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [controlplane.cluster.x-k8s.io]
        apiVersions: [v1beta1, v1beta2]
        resources: [kubeadmcontrolplanes]
        operations: [CREATE, UPDATE]
  matchConditions:
    # A pruned tag must not freeze the objects that use it, nor their finalizers.
    - name: not-being-deleted
      expression: "!has(object.metadata.deletionTimestamp)"
    - name: new-release
      expression: >-
        request.operation == "CREATE" || object.spec.version != oldObject.spec.version ||
        object.spec.?kubeadmConfigSpec.?clusterConfiguration.?imageRepository !=
        oldObject.spec.?kubeadmConfigSpec.?clusterConfiguration.?imageRepository
    # Kyverno applies failurePolicy to an error here, but denies on one in a
    # validation. So the call that decides is made here, and only a refusal goes on.
    # The question goes as JSON, so the object's text cannot add parameters.
    - name: refused
      expression: >-
        http.Post("http://tagprobe.tagprobe.svc:8585/v1/check", {"checks": [{
          "version": string(object.spec.version),
          "registry": string(object.spec.?kubeadmConfigSpec.?clusterConfiguration.?imageRepository.orValue(""))
        }]}, {"Content-Type": "application/json"}).results[0].allowed == false
  validations:
    - expression: "false"
      messageExpression: >-
        "spec.version: " + string(http.Post("http://tagprobe.tagprobe.svc:8585/v1/check", {"checks": [{
          "version": string(object.spec.version),
          "registry": string(object.spec.?kubeadmConfigSpec.?clusterConfiguration.?imageRepository.orValue(""))
        }]}, {"Content-Type": "application/json"}).results[0].message)
