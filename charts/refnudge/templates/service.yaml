{{- /* refnudge status reads the path and the hooks from the annotations. */ -}}
{{- $annotations := merge (dict "refnudge/webhook-path" .Values.webhookPath) (include "refnudge.serviceAnnotations" . | fromYaml) }}
{{- $hooks := list }}
{{- range .Values.hooks }}
{{- $hooks = append $hooks .name }}
{{- $_ := set $annotations "refnudge/hooks" (join "," $hooks) }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  {{- include "refnudge.metadata" (list . (dict "labels" .Values.service.labels "annotations" $annotations)) | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  {{- range $field, $value := pick .Values.service "loadBalancerClass" "loadBalancerSourceRanges" "externalIPs" }}
  {{- if $value }}
  {{- dict $field $value | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  selector:
    {{- include "refnudge.selector" . | nindent 4 }}
  ports:
    - name: webhook
      port: {{ .Values.service.port }}
      targetPort: webhook
      {{- if include "refnudge.https" . }}
      appProtocol: https
      {{- end }}
