{{/*
Takes a list, and the fields that the API server would fill into each entry. With server-side
apply Argo CD compares a custom resource's list whole, and stays OutOfSync if they are left out.
*/}}
{{- define "refnudge.withDefaults" -}}
{{- $entries := list -}}
{{- range first . -}}
{{- $entry := deepCopy (last $) -}}
{{- range $key, $value := . }}{{ $_ := set $entry $key $value }}{{ end -}}
{{- $entries = append $entries $entry -}}
{{- end -}}
{{- toYaml $entries -}}
{{- end -}}
