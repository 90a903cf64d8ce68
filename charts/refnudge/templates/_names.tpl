{{- define "refnudge.name" -}}
{{- $name := ternary .Release.Name (printf "%s-refnudge" .Release.Name) (contains "refnudge" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 55 | trimSuffix "-" -}}
{{- end -}}

{{/* For objects that the releases of several namespaces would otherwise share. */}}
{{- define "refnudge.clusterName" -}}
{{ include "refnudge.name" . }}-{{ .Release.Namespace }}
{{- end -}}

{{- define "refnudge.account" -}}
{{ .Values.serviceAccount.name | default (include "refnudge.name" .) }}
{{- end -}}

{{- define "refnudge.journal" -}}
{{ include "refnudge.name" . }}-journal
{{- end -}}

{{- define "refnudge.config" -}}
{{ include "refnudge.name" . }}-config
{{- end -}}

{{- define "refnudge.selector" -}}
app.kubernetes.io/name: refnudge
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "refnudge.chartLabels" -}}
{{ include "refnudge.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* Takes the root context, and an object's own labels. The chart's win, so that selectors hold. */}}
{{- define "refnudge.labelsWith" -}}
{{- $root := first . -}}
{{- $labels := dict -}}
{{- range list $root.Values.commonLabels (last .) (include "refnudge.chartLabels" $root | fromYaml) -}}
{{- range $key, $value := . }}{{ $_ := set $labels $key $value }}{{ end -}}
{{- end -}}
{{- include "refnudge.strings" $labels -}}
{{- end -}}

{{- define "refnudge.labels" -}}
{{ include "refnudge.labelsWith" (list . dict) }}
{{- end -}}

{{/* Kubernetes takes only strings here. toJson keeps 1000000 from becoming 1e+06. */}}
{{- define "refnudge.strings" -}}
{{- $strings := dict -}}
{{- range $key, $value := . -}}
{{- $_ := set $strings $key (kindIs "string" $value | ternary $value (toJson $value)) -}}
{{- end -}}
{{- toYaml $strings -}}
{{- end -}}

{{/* Takes the root context, and the block of values with an object's labels and annotations. */}}
{{- define "refnudge.metadata" -}}
{{- $root := first . -}}
{{- $own := last . -}}
name: {{ $own.name | default (include "refnudge.name" $root) }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "refnudge.labelsWith" (list $root $own.labels) | nindent 2 }}
{{- with $own.annotations }}
annotations:
  {{- include "refnudge.strings" . | nindent 2 }}
{{- end }}
{{- end -}}
