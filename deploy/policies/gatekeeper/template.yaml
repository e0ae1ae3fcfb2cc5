apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: tagprobeversion
  annotations:
    description: Refuses a version that is not in the registry, or that tagprobe's policy forbids.
spec:
  crd:
    spec:
      names:
        kind: TagprobeVersion
      validation:
        openAPIV3Schema:
          type: object
          required: [versionPath]
          properties:
            versionPath:
              description: The field that holds the version, such as spec.version.
              type: string
            registryPath:
              description: The field, if any, that replaces the distribution's registry.
              type: string
            distribution:
              description: The distribution to ask about. The default is kubernetes.
              type: string
            exact:
              description: Check the version as it is written, for a controller that uses it as the tag.
              type: boolean
            denyOnOutage:
              description: Refuse a new version while tagprobe or the registry cannot answer.
              type: boolean
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package tagprobeversion

        import future.keywords

        field(resource, parameter) := object.get(resource, split(input.parameters[parameter], "."), "")

        # The key is a /v1/check query string. Encoding it keeps the object's text from
        # adding parameters.
        key(resource) := urlquery.encode_object({name: value |
          some name, value in {
            "version": [text | text := field(resource, "versionPath")],
            "registry": [text | text := field(resource, "registryPath")],
            "distribution": [text | text := input.parameters.distribution],
            "exact": ["true" | input.parameters.exact],
          }
          value != [""]
        })

        # A pruned tag must not freeze the objects that use it, nor their finalizers.
        exempt if input.review.object.metadata.deletionTimestamp

        exempt if key(input.review.oldObject) == key(input.review.object)

        exempt if field(input.review.object, "versionPath") == ""

        reply := external_data({"provider": "tagprobe", "keys": [key(input.review.object)]}) if not exempt

        problems contains answer.message if {
          some [_, answer] in reply.responses
          not answer.allowed
        }

        problems contains message if {
          some [_, message] in reply.errors
        }

        # The status code says nothing here: it is 0 when Gatekeeper's cache answers.
        problems contains sprintf("not checked: %s", [reply.system_error]) if {
          input.parameters.denyOnOutage
          reply.system_error != ""
        }

        violation contains {"msg": sprintf("%s: %s", [input.parameters.versionPath, problem])} if {
          some problem in problems
        }
