apiVersion: v1
kind: Service
{{ include "tagprobe.metadata" (list . "") }}
spec:
  selector:
    {{- include "tagprobe.selector" . | nindent 4 }}
  ports:
    - {name: tls, port: 443, targetPort: tls}
    - {name: metrics, port: 9585, targetPort: metrics}
    {{- if .Values.api.enabled }}
    - {name: api, port: 8585, targetPort: api}
    {{- end }}
