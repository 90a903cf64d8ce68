{{- if .Values.httproute.enabled }}
{{- if not .Values.httproute.parentRefs }}
{{- fail "set httproute.parentRefs to the Gateway to attach to" }}
{{- end }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "refnudge.metadata" (list . .Values.httproute) | nindent 2 }}
spec:
  parentRefs:
    {{- include "refnudge.withDefaults" (list .Values.httproute.parentRefs (dict "group" "gateway.networking.k8s.io" "kind" "Gateway")) | nindent 4 }}
  {{- with .Values.httproute.hostnames }}
  hostnames:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: {{ quote .Values.webhookPath }}
      backendRefs:
        - name: {{ include "refnudge.name" . }}
          port: {{ .Values.service.port }}
          {{- /* The API server's defaults: see _defaults.tpl. */}}
          group: ""
          kind: Service
          weight: 1
{{- end }}
