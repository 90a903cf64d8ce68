{{- if eq (toString .Values.enabled) "false" }}
{{- fail (printf "enabled is false, which only a parent chart can act on: give its dependency \"condition: %s.enabled\"" .Chart.Name) }}
{{- end }}
{{- $secretKeys := include "refnudge.secretKeys" . | fromYamlArray }}
{{- $hasConfig := or .Values.hooks .Values.forward }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "refnudge.metadata" (list . (dict "annotations" .Values.deploymentAnnotations)) | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      {{- include "refnudge.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "refnudge.labelsWith" (list . .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- include "refnudge.strings" . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "refnudge.account" . }}
      enableServiceLinks: false
      # The delay, 20 s to finish requests and writes, and 5 s to spare.
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 25 }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: refnudge
          {{- with .Values.image }}
          image: {{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args: [serve]
          env:
            - name: REFNUDGE_POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            {{- $env := dict
              "REFNUDGE_NAMESPACES" (include "refnudge.namespaces" .)
              "REFNUDGE_JOURNAL" (include "refnudge.journal" .)
              "REFNUDGE_WEBHOOK_PATH" .Values.webhookPath
              "REFNUDGE_SECRETS_DIR" "/etc/refnudge/secrets"
              "REFNUDGE_APPLICATIONS" (toString .Values.applications)
              "REFNUDGE_HOST_ALIASES" (join "," .Values.hostAliases)
              "REFNUDGE_ALLOW_UNSIGNED" (join "," .Values.allowUnsigned)
              "REFNUDGE_WRITES_PER_SECOND" (int .Values.writesPerSecond | toString)
              "REFNUDGE_SHUTDOWN_DELAY" (int .Values.shutdownDelaySeconds | printf "%ds")
              "REFNUDGE_LOG_LEVEL" .Values.logLevel
              "GOMEMLIMIT" (include "refnudge.goMemoryLimit" .) }}
            {{- if .Values.tls.secretName }}
            {{- $_ := set $env "REFNUDGE_TLS_CERT_FILE" "/etc/refnudge/tls/tls.crt" }}
            {{- $_ := set $env "REFNUDGE_TLS_KEY_FILE" "/etc/refnudge/tls/tls.key" }}
            {{- else }}
            {{- $_ := set $env "REFNUDGE_TLS_SELF_SIGNED" (include "refnudge.https" .) }}
            {{- end }}
            {{- if $hasConfig }}
            {{- $_ := set $env "REFNUDGE_CONFIG_FILE" "/etc/refnudge/config/config.yaml" }}
            {{- end }}
            {{- range .Values.extraEnv }}
            {{- $_ := unset $env .name }}
            {{- end }}
            {{- range $name, $value := $env }}
            {{- if $value }}
            - name: {{ $name }}
              value: {{ quote $value }}
            {{- end }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: webhook
              containerPort: 7000
            - name: metrics
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          # Whole directories: the kubelet never updates a file mounted on its own.
          volumeMounts:
            - name: secrets
              mountPath: /etc/refnudge/secrets
              readOnly: true
            {{- if $hasConfig }}
            - name: config
              mountPath: /etc/refnudge/config
              readOnly: true
            {{- end }}
            {{- if .Values.tls.secretName }}
            - name: tls
              mountPath: /etc/refnudge/tls
              readOnly: true
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: secrets
          projected:
            sources:
              {{- $from := .Values.secrets.from | default dict }}
              {{- if and .Values.secrets.name (lt (len $from) (len $secretKeys)) }}
              # Optional, because a stock argocd-secret has none of these keys.
              - secret:
                  name: {{ quote .Values.secrets.name }}
                  optional: true
                  items:
                    {{- range $secretKeys }}
                    {{- if not (hasKey $from .) }}
                    - key: {{ . }}
                      path: {{ . }}
                    {{- end }}
                    {{- end }}
              {{- end }}
              {{- range $path, $source := $from }}
              {{- if not (has $path $secretKeys) }}
              {{- fail (printf "secrets.from: %q is no webhook secret; use one of %s" $path (join ", " $secretKeys)) }}
              {{- end }}
              - secret:
                  name: {{ quote $source.name }}
                  optional: true
                  items:
                    - key: {{ $source.key | default $path | quote }}
                      path: {{ $path }}
              {{- end }}
              {{- /* Optional, so that no team can stop the pod; itemised, so that none can choose a path. */}}
              {{- range $hook := .Values.hooks }}
              - secret:
                  name: {{ quote .secretName }}
                  optional: true
                  items:
                    {{- range $secretKeys }}
                    - {key: {{ . }}, path: hooks/{{ $hook.name }}/{{ . }}}
                    {{- end }}
              {{- end }}
              {{- range .Values.forward }}
              - secret:
                  name: {{ quote .secretName }}
                  optional: true
                  items:
                    - {key: webhook.generic.secret, path: forward/{{ .name }}}
                    - {key: ca.crt, path: forward/{{ .name }}.ca.crt}
              {{- end }}
        {{- if $hasConfig }}
        - name: config
          configMap:
            name: {{ include "refnudge.config" . }}
        {{- end }}
        {{- with .Values.tls.secretName }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "refnudge.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- include "refnudge.strings" . | nindent 8 }}
      {{- end }}
      {{- range $field, $value := pick .Values "imagePullSecrets" "priorityClassName" "tolerations" "affinity" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
