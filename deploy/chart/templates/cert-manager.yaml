{{- if eq .Values.tls.mode "cert-manager" }}
{{- $name := include "tagprobe.name" . }}
{{- $host := include "tagprobe.host" . }}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "tagprobe.metadata" (list . "") }}
spec:
  secretName: {{ include "tagprobe.tlsSecret" . }}
  dnsNames: [{{ $host }}, {{ trimSuffix ".svc" $host }}, {{ $host }}.cluster.local]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {{ .Values.tls.issuerRef | default (dict "name" (printf "%s-ca" $name)) | toJson }}
{{- if not .Values.tls.issuerRef }}
{{- /* A CA of its own, with a lasting key, so that no renewal changes what the API server must trust. */}}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "tagprobe.metadata" (list . "-ca") }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "tagprobe.metadata" (list . "-ca") }}
spec:
  secretName: {{ $name }}-ca
  isCA: true
  commonName: tagprobe CA
  duration: 87600h0m0s
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "tagprobe.metadata" (list . "-root") }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
