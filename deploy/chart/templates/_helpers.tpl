{{/* Cut so that the longest suffix still fits a label. */}}
{{- define "tagprobe.name" -}}
{{ contains "tagprobe" .Release.Name | ternary .Release.Name (printf "%s-tagprobe" .Release.Name) | trunc 53 | trimSuffix "-" }}
{{- end }}

{{- define "tagprobe.selector" -}}
app.kubernetes.io/name: tagprobe
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "tagprobe.labels" -}}
{{ include "tagprobe.selector" . }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* An object's metadata, from (list ROOT NAME-SUFFIX). It ends in the labels, so more can follow. */}}
{{- define "tagprobe.metadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ include "tagprobe.name" $root }}{{ last . }}
  namespace: {{ quote $root.Release.Namespace }}
  labels:
    {{- include "tagprobe.labels" $root | nindent 4 }}
{{- end }}

{{- define "tagprobe.host" -}}
{{ include "tagprobe.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{/* Each mode has its own Secret, so that none takes over what another left behind. */}}
{{- define "tagprobe.tlsSecret" -}}
{{- if eq .Values.tls.mode "secret" -}}
{{ required "tls.mode=secret needs tls.secretName, the name of a kubernetes.io/tls Secret" .Values.tls.secretName }}
{{- else -}}
{{ include "tagprobe.name" . }}-{{ eq .Values.tls.mode "helm" | ternary "tls" "serving" }}
{{- end }}
{{- end }}

{{/* Leaving "default" out would silently turn a plain install off where people try it first. */}}
{{- define "tagprobe.excludedNamespaces" -}}
{{ concat .Values.webhook.excludeNamespaces (without (list .Release.Namespace) "default") | uniq | toJson }}
{{- end }}

{{/* 80% of a memory quantity, in bytes. */}}
{{- define "tagprobe.goMemLimit" -}}
{{- $unit := regexFind "[MG]i?$" . -}}
{{ get (dict "M" 1e6 "G" 1e9 "Mi" 1048576 "Gi" 1073741824) $unit | mulf 0.8 (trimSuffix $unit .) | int64 }}
{{- end }}
