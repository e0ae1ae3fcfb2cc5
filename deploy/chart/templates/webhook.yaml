{{- /* The Secret is here because a CA made by Helm cannot be shared between files. */}}
{{- $caBundle := b64enc .Values.tls.caBundle }}
{{- if eq .Values.tls.mode "helm" }}
{{- /* An upgrade keeps the certificate: a new CA would fail every call until the pods caught up. */}}
{{- $data := (lookup "v1" "Secret" .Release.Namespace (include "tagprobe.tlsSecret" .)).data }}
{{- if not $data }}
{{- $host := include "tagprobe.host" . }}
{{- $ca := genCA "tagprobe CA" 3650 }}
{{- $pair := genSignedCert "tagprobe" nil (list $host (trimSuffix ".svc" $host) (printf "%s.cluster.local" $host)) 3650 $ca }}
{{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) }}
{{- end }}
{{- $caBundle = get $data "ca.crt" }}
apiVersion: v1
kind: Secret
{{ include "tagprobe.metadata" (list . "-tls") }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}

{{- if .Values.webhook.enabled }}
{{- $configured := (.Values.config.admission).resources | default list }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "tagprobe.name" . }}
  labels:
    {{- include "tagprobe.labels" . | nindent 4 }}
  {{- if eq .Values.tls.mode "cert-manager" }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ include "tagprobe.name" . }}
  {{- end }}
webhooks:
  - name: versions.tagprobe.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    clientConfig:
      service:
        name: {{ include "tagprobe.name" . }}
        namespace: {{ quote .Release.Namespace }}
        path: /v1/admission/validate
      {{- if ne .Values.tls.mode "cert-manager" }}
      caBundle: {{ required "tls.mode=secret needs tls.caBundle; pass --set-file tls.caBundle=ca.crt" $caBundle }}
      {{- end }}
    {{- with include "tagprobe.excludedNamespaces" . | fromJsonArray }}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson . }}}
    {{- end }}
    rules:
      {{- $known := dict }}
      {{- range concat (.Files.Get "files/kinds.yaml" | fromYaml).kinds $configured }}
      {{- $group := .group | default "" | trim | lower }}
      {{- $key := printf "%s.%s" .kind $group }}
      {{- /* An entry may only add checks to a kind that is known already. */}}
      {{- if not (or .resource (hasKey $known $key)) }}
      {{- fail (printf "config.admission.resources: %s needs resource (its plural) and versions, for the webhook's rules" .kind) }}
      {{- end }}
      {{- $_ := set $known $key true }}
      {{- if and .resource (or (not .switch) (get $.Values.webhook .switch)) }}
      - operations: [CREATE, UPDATE]
        apiGroups: [{{ quote $group }}]
        apiVersions: {{ toJson .versions }}
        resources: [{{ quote .resource }}]
      {{- end }}
      {{- end }}
    {{- if eq .Values.webhook.failurePolicy "Fail" }}
    {{- /* Removing a finalizer is an UPDATE, and so is the annotation that confirms a Shoot's deletion. */}}
    {{- $readBeyondSpec := list }}
    {{- range $entry := $configured }}
    {{- range concat (list .versionPath .registryPath) (.features | default dict | keys) | compact }}
    {{- if not (regexMatch "^[{$.]*spec[.]" .) }}{{ $readBeyondSpec = append $readBeyondSpec (trim $entry.kind) | uniq }}{{ end }}
    {{- end }}
    {{- end }}
    matchConditions:
      - name: not-being-deleted
        expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
      - name: spec-changed
        expression: >-
          oldObject == null || !has(oldObject.spec) || !has(object.spec) || object.spec != oldObject.spec
          {{- with $readBeyondSpec }} || request.kind.kind in {{ toJson . }}{{ end }}
    {{- end }}
{{- end }}
