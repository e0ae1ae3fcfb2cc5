{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "tagprobe.metadata" (list . "") }}
spec:
  podSelector:
    matchLabels:
      {{- include "tagprobe.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $port := list "tls" "metrics" (ternary "api" "" .Values.api.enabled) | compact }}
    - ports: [{port: {{ $port }}}]
      {{- with get $.Values.networkPolicy.from $port }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        {{- range .Values.networkPolicy.egressPorts }}
        - {port: {{ . }}, protocol: TCP}
        {{- end }}
{{- end }}
