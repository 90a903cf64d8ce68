{{- if or .Values.hooks .Values.forward }}
{{- /* Which entry has each Secret. Whoever shares one could speak for the other. */}}
{{- $owners := dict (.Values.secrets.name | default "") "secrets.name" }}
{{- range .Values.secrets.from }}
{{- $_ := set $owners .name "secrets.from" }}
{{- end }}
{{- $config := dict }}
{{- range $list, $entries := pick .Values "hooks" "forward" }}
{{- $names := dict }}
{{- range $entries }}
{{- if hasKey $names .name }}
{{- fail (printf "%s: the name %q is used twice" $list .name) }}
{{- else if hasKey $owners .secretName }}
{{- fail (printf "%s: %q needs a Secret of its own, but %q is also that of %s" $list .name .secretName (get $owners .secretName)) }}
{{- end }}
{{- $_ := set $names .name true }}
{{- $_ := set $owners .secretName (printf "%q in %s" .name $list) }}
{{- $_ := set $config $list (append (get $config $list | default list) (omit . "secretName")) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "refnudge.metadata" (list . (dict "name" (include "refnudge.config" .))) | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml $config | nindent 4 }}
{{- end }}
