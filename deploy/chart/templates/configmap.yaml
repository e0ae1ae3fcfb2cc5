apiVersion: v1
kind: ConfigMap
{{ include "tagprobe.metadata" (list . "") }}
data:
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
