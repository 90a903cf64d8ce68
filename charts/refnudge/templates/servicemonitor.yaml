{{- if .Values.serviceMonitor.enabled }}
{{- $component := dict "app.kubernetes.io/component" "metrics" }}
# A Service of its own, so that exposing the webhook never exposes the metrics.
apiVersion: v1
kind: Service
metadata:
  {{- include "refnudge.metadata" (list . (dict "name" (printf "%s-metrics" (include "refnudge.name" .)) "labels" $component)) | nindent 2 }}
spec:
  clusterIP: None
  # A pod that is not ready is the one whose metrics are wanted.
  publishNotReadyAddresses: true
  selector:
    {{- include "refnudge.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "refnudge.metadata" (list . .Values.serviceMonitor) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "refnudge.selector" . | nindent 6 }}
      {{- toYaml $component | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- range $field, $rules := pick .Values.serviceMonitor "relabelings" "metricRelabelings" }}
      {{- if $rules }}
      {{ $field }}:
        {{- include "refnudge.withDefaults" (list $rules (dict "action" "replace")) | nindent 8 }}
      {{- end }}
      {{- end }}
{{- end }}
