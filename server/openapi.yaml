openapi: 3.0.3
info:
  title: tagprobe
  version: "1"
  description: >-
    Asks an image registry whether a Kubernetes version exists there. Every verdict
    is HTTP 200 unless `fail=true` is given. A bad version is a verdict, and a
    malformed request is a 400.
  license: {name: Apache-2.0, url: "https://www.apache.org/licenses/LICENSE-2.0"}
security: [{}, {token: []}]
paths:
  /v1/check:
    get:
      operationId: check
      summary: Tell whether one version or image exists and may be used
      parameters:
        - {name: version, in: query, schema: {type: string}, example: v1.33.4, description: "Required, unless `image` is given."}
        - {name: image, in: query, schema: {type: string}, description: "A whole reference. Only `platform` goes with it."}
        - {name: exact, in: query, schema: {type: boolean}, description: "Check the version as it is written, with no cleaning."}
        - $ref: "#/components/parameters/distribution"
        - $ref: "#/components/parameters/registry"
        - $ref: "#/components/parameters/component"
        - $ref: "#/components/parameters/platform"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/kubernetes"
        - $ref: "#/components/parameters/api"
        - $ref: "#/components/parameters/workerless"
        - $ref: "#/components/parameters/feature"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/fail"
        - $ref: "#/components/parameters/timeout"
      responses:
        "200": {$ref: "#/components/responses/Answer"}
        "404": {$ref: "#/components/responses/Answer"}
        "422": {$ref: "#/components/responses/Answer"}
        "503": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: checkAll
      summary: Answer several checks, in order
      parameters:
        - $ref: "#/components/parameters/timeout"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [checks]
              additionalProperties: false
              properties:
                checks: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Question"}}
      responses:
        "200":
          description: One answer for each check.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Answer"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/resolve:
    get:
      operationId: resolve
      summary: Answer for the newest complete, allowed version that matches
      parameters:
        - {name: version, in: query, required: true, schema: {type: string}, example: "1.33", description: "A minor, a range, a version, `latest` or `default`."}
        - $ref: "#/components/parameters/distribution"
        - $ref: "#/components/parameters/registry"
        - $ref: "#/components/parameters/component"
        - $ref: "#/components/parameters/platform"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/kubernetes"
        - $ref: "#/components/parameters/api"
        - $ref: "#/components/parameters/workerless"
        - $ref: "#/components/parameters/feature"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/fail"
        - $ref: "#/components/parameters/timeout"
      responses:
        "200": {$ref: "#/components/responses/Answer"}
        "404": {$ref: "#/components/responses/Answer"}
        "422": {$ref: "#/components/responses/Answer"}
        "503": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/versions:
    get:
      operationId: versions
      summary: List the versions that a registry has, newest first
      parameters:
        - {name: constraint, in: query, schema: {type: string}, example: ">=1.32 <1.34", description: List only this range.}
        - {name: prerelease, in: query, schema: {type: boolean}, description: "Include alphas, betas and release candidates."}
        - $ref: "#/components/parameters/distribution"
        - $ref: "#/components/parameters/registry"
        - $ref: "#/components/parameters/component"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/fail"
        - $ref: "#/components/parameters/timeout"
      responses:
        "200": {$ref: "#/components/responses/Versions"}
        "503": {$ref: "#/components/responses/Versions"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/plan:
    get:
      operationId: plan
      summary: Find the upgrade path between two versions
      parameters:
        - {name: from, in: query, required: true, schema: {type: string}, example: v1.30.4, description: The version that runs now.}
        - {name: to, in: query, required: true, schema: {type: string}, example: "1.33", description: "A minor, a range, a version, `latest` or `default`."}
        - $ref: "#/components/parameters/distribution"
        - $ref: "#/components/parameters/registry"
        - $ref: "#/components/parameters/component"
        - $ref: "#/components/parameters/platform"
        - $ref: "#/components/parameters/kubernetes"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/fail"
        - $ref: "#/components/parameters/timeout"
      responses:
        "200": {$ref: "#/components/responses/Plan"}
        "404": {$ref: "#/components/responses/Plan"}
        "422": {$ref: "#/components/responses/Plan"}
        "503": {$ref: "#/components/responses/Plan"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admission/validate:
    post:
      operationId: validate
      summary: Answer an AdmissionReview of admission.k8s.io/v1
      security: []
      parameters:
        - $ref: "#/components/parameters/timeout"
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [apiVersion, kind, request]}
      responses:
        "200":
          description: The review's response, which allows or denies.
          content:
            application/json:
              schema:
                type: object
                required: [apiVersion, kind, response]
                properties:
                  response: {type: object, required: [uid, allowed]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/gatekeeper:
    post:
      operationId: gatekeeper
      summary: Answer a ProviderRequest of Gatekeeper's external data
      description: A key is an image reference, or a query string of `/v1/check`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [kind, request]}
      responses:
        default:
          description: A ProviderResponse, whatever the status. A key that an outage has left unknown has no item.
          content:
            application/json:
              schema:
                type: object
                required: [apiVersion, kind, response]
                properties:
                  response:
                    type: object
                    properties:
                      idempotent: {type: boolean}
                      systemError: {type: string}
                      items:
                        type: array
                        items:
                          type: object
                          required: [key]
                          properties:
                            key: {type: string}
                            value: {$ref: "#/components/schemas/Answer"}
                            error: {type: string}
  /healthz:
    get:
      operationId: healthz
      summary: Liveness
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
  /readyz:
    get:
      operationId: readyz
      summary: Readiness, which fails only while starting or draining
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        "503": {$ref: "#/components/responses/Text"}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      security: []
      responses:
        "200": {description: The document., content: {application/yaml: {}}}
  /:
    get:
      operationId: page
      summary: The status page
      responses:
        "200": {description: The page., content: {text/html: {}}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed only if the service has a token file.}
  parameters:
    distribution: {name: distribution, in: query, schema: {type: string, default: kubernetes}}
    registry: {name: registry, in: query, schema: {type: string}, description: A prefix to ask in place of the distribution's.}
    component: {name: component, in: query, schema: {$ref: "#/components/schemas/Strings"}, description: Only these of the release's images.}
    platform: {name: platform, in: query, schema: {$ref: "#/components/schemas/Strings"}, description: "Each image must be built for these, such as `linux/arm64`."}
    from: {name: from, in: query, schema: {type: string}, description: "The version that runs now, for the upgrade rules."}
    kubernetes: {name: kubernetes, in: query, schema: {type: string}, description: "The cluster's version, when asking about an add-on."}
    api: {name: api, in: query, schema: {$ref: "#/components/schemas/Strings"}, description: "`group/version[/resource][=true|false]`, as in `--runtime-config`."}
    workerless: {name: workerless, in: query, schema: {type: boolean}, description: "The cluster has no workers, so fewer APIs are required."}
    feature: {name: feature, in: query, schema: {$ref: "#/components/schemas/Strings"}, description: Features that the version must have.}
    format: {name: format, in: query, schema: {type: string, enum: [json, text], default: json}, description: "`text` gives the message alone, or one version a line."}
    fail: {name: fail, in: query, schema: {type: boolean}, description: "Answer 404 for missing, 422 for a violation and 503 for unknown."}
    timeout: {name: timeout, in: query, schema: {type: string}, example: 500ms, description: "Answer within this time, if it is less than the service's own."}
  responses:
    Answer:
      description: The answer.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Answer"}}
        text/plain: {schema: {type: string}}
    Versions:
      description: The versions. The verdict is `exists` if the tags could be listed.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Versions"}}
        text/plain: {schema: {type: string}}
    Plan:
      description: The steps, or the hop that is missing.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Plan"}}
        text/plain: {schema: {type: string}}
    Text:
      description: Plain text.
      content:
        text/plain: {schema: {type: string}}
    Problem:
      description: A request that is malformed, unauthorized or past a limit, as RFC 9457 has it.
      content:
        application/problem+json:
          schema:
            type: object
            required: [type, title, status, detail]
            properties:
              type: {type: string}
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
  schemas:
    Strings: {type: array, items: {type: string}}
    OneOrMore:
      oneOf: [{type: string}, {$ref: "#/components/schemas/Strings"}]
    Question:
      type: object
      description: The parameters of `GET /v1/check`.
      additionalProperties: false
      properties:
        version: {type: string}
        image: {type: string}
        distribution: {type: string}
        registry: {type: string}
        component: {$ref: "#/components/schemas/OneOrMore"}
        platform: {$ref: "#/components/schemas/OneOrMore"}
        from: {type: string}
        kubernetes: {type: string}
        api: {$ref: "#/components/schemas/OneOrMore"}
        workerless: {type: boolean}
        feature: {$ref: "#/components/schemas/OneOrMore"}
        exact: {type: boolean}
    Verdict: {type: string, enum: [exists, missing, unknown], description: About existence alone.}
    Reason:
      type: string
      enum: [Found, VersionNotFound, IncompleteRelease, NotMirrored, RepositoryNotFound, PlatformMissing, InvalidVersion,
        Unreachable, Timeout, TLSError, Unauthorized, RateLimited, RegistryError, NotARegistry, RegistryNotAllowed, Unconfirmed, ListUnavailable]
    Violations:
      type: array
      items:
        type: object
        required: [reason, message]
        properties:
          reason: {type: string, enum: [Unsupported, Blocked, UpgradeNotAllowed, APIUnknown, APIRequired, FeatureUnavailable, AirGapped]}
          message: {type: string}
    Answer:
      type: object
      required: [verdict, reason, allowed, message, distribution, version, stale, suggestions, warnings, violations, images]
      properties:
        verdict: {$ref: "#/components/schemas/Verdict"}
        reason: {$ref: "#/components/schemas/Reason"}
        allowed: {type: boolean, description: "The decision: false for missing, for a violation, and for unknown under `onUnknown: deny`."}
        message: {type: string, description: The one line to show a person.}
        distribution: {type: string}
        version: {type: string, description: "The version that was checked, in its clean spelling."}
        stale: {type: boolean, description: "The registry is failing, and `exists` rests on expired data."}
        suggestions: {type: array, maxItems: 3, items: {type: string}, description: Best first.}
        warnings: {$ref: "#/components/schemas/Strings"}
        violations: {$ref: "#/components/schemas/Violations"}
        images:
          type: array
          items:
            type: object
            required: [component, reference, verdict, reason]
            properties:
              component: {type: string}
              reference: {type: string}
              verdict: {$ref: "#/components/schemas/Verdict"}
              reason: {$ref: "#/components/schemas/Reason"}
              digest: {type: string, description: Set when a manifest was seen.}
              upstream: {type: string, description: "The reference to copy, for `NotMirrored`."}
              checkedAt: {type: string, format: date-time, description: When the deciding request was sent.}
    Versions:
      type: object
      required: [verdict, reason, message, distribution, stale, partial, warnings, versions]
      properties:
        verdict: {$ref: "#/components/schemas/Verdict"}
        reason: {$ref: "#/components/schemas/Reason"}
        message: {type: string}
        distribution: {type: string}
        stale: {type: boolean}
        partial: {type: boolean, description: The registry is known to hold more than it listed.}
        warnings: {$ref: "#/components/schemas/Strings"}
        versions:
          type: array
          items:
            type: object
            required: [version, complete, allowed]
            properties:
              version: {type: string}
              complete: {type: boolean, description: Every image lists it.}
              allowed: {type: boolean, description: Policy lets it be used.}
              unlisted: {type: array, items: {type: string}, description: The components that do not list it.}
    Plan:
      type: object
      required: [verdict, reason, allowed, message, distribution, from, to, stale, steps, warnings, violations]
      properties:
        verdict: {$ref: "#/components/schemas/Verdict"}
        reason: {$ref: "#/components/schemas/Reason"}
        allowed: {type: boolean}
        message: {type: string}
        distribution: {type: string}
        from: {type: string}
        to: {type: string}
        stale: {type: boolean}
        steps: {type: array, items: {type: string}, description: "The versions to install, in order. Empty if there is no whole path."}
        missingHop: {type: string, description: The minor or version at which the path breaks.}
        warnings: {$ref: "#/components/schemas/Strings"}
        violations: {$ref: "#/components/schemas/Violations"}
