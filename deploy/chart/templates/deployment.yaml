apiVersion: apps/v1
kind: Deployment
{{ include "tagprobe.metadata" (list . "") }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "tagprobe.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "tagprobe.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- /* Pods would reload the file, but only a rollout makes a bad one fail the upgrade. */}}
        {{- merge (dict "checksum/config" (toYaml .Values.config | sha256sum)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "tagprobe.selector" . | nindent 14 }}
      {{- range $key, $value := pick .Values "serviceAccountName" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with $value }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: tagprobe
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --config=/etc/tagprobe/config/config.yaml
            - --log-level={{ .Values.logLevel }}
            - --listen={{ ternary "" "127.0.0.1" .Values.api.enabled }}:8585
            - --metrics-listen=:9585
            - --tls-listen=:{{ .Values.tls.port }}
            - --tls-routes={{ ternary "all" "admission" .Values.api.tls }}
            - --tls-cert-file=/etc/tagprobe/tls/tls.crt
            - --tls-key-file=/etc/tagprobe/tls/tls.key
            {{- if .Values.tls.clientCAConfigMap }}
            - --tls-client-ca-file=/etc/tagprobe/configmaps/{{ .Values.tls.clientCAConfigMap }}/ca.crt
            {{- end }}
            {{- if .Values.api.tokenSecret }}
            - --token-file=/etc/tagprobe/secrets/{{ .Values.api.tokenSecret }}/token
            {{- end }}
          env:
            {{- with (.Values.resources.limits).memory }}
            - {name: GOMEMLIMIT, value: {{ include "tagprobe.goMemLimit" . | quote }}}
            {{- end }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: tls, containerPort: {{ .Values.tls.port }}}
            - {name: metrics, containerPort: 9585}
            {{- if .Values.api.enabled }}
            - {name: api, containerPort: 8585}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: tls, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          {{- $secrets := append .Values.mounts.secrets .Values.api.tokenSecret | compact | uniq }}
          {{- $configMaps := append .Values.mounts.configMaps .Values.tls.clientCAConfigMap | compact | uniq }}
          {{- /* Whole folders, because a subPath mount never sees an update. */}}
          volumeMounts:
            - {name: config, mountPath: /etc/tagprobe/config}
            - {name: tls, mountPath: /etc/tagprobe/tls}
            {{- range $i, $name := $secrets }}
            - {name: secret-{{ $i }}, mountPath: /etc/tagprobe/secrets/{{ $name }}}
            {{- end }}
            {{- range $i, $name := $configMaps }}
            - {name: configmap-{{ $i }}, mountPath: /etc/tagprobe/configmaps/{{ $name }}}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ include "tagprobe.name" . }}}}
        - {name: tls, secret: {secretName: {{ include "tagprobe.tlsSecret" . | quote }}}}
        {{- range $i, $name := $secrets }}
        - {name: secret-{{ $i }}, secret: {secretName: {{ quote $name }}}}
        {{- end }}
        {{- range $i, $name := $configMaps }}
        - {name: configmap-{{ $i }}, configMap: {name: {{ quote $name }}}}
        {{- end }}
