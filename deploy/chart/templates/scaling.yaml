{{- /* A budget for a sole pod would protect nothing. */}}
{{- if and .Values.disruptionBudget.enabled (or .Values.autoscaling.enabled (gt (int .Values.replicas) 1)) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "tagprobe.metadata" (list . "") }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "tagprobe.selector" . | nindent 6 }}
{{- end }}
{{- if .Values.autoscaling.enabled }}
{{- if gt (int .Values.replicas) (int .Values.autoscaling.maxReplicas) }}
{{- fail "autoscaling.maxReplicas is below replicas, which is the minimum" }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "tagprobe.metadata" (list . "") }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "tagprobe.name" . }}}
  minReplicas: {{ .Values.replicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .Values.autoscaling.targetCPUUtilization }}}
{{- end }}
