{{- define "refnudge.namespaces" -}}
{{ prepend (.Values.namespaces | default list) .Release.Namespace | uniq | join "," }}
{{- end -}}

{{- define "refnudge.hostname" -}}
{{ tpl (.Values.ingress.hostname | default (.Values.global | default dict).domain | default "") . }}
{{- end -}}

{{/* "true" if the pod speaks HTTPS, because it was told to or a balancer expects it. */}}
{{- define "refnudge.https" -}}
{{- $https := or .Values.tls.secretName .Values.tls.selfSigned (and .Values.route.enabled (ne .Values.route.termination "edge")) -}}
{{- range $annotations := list .Values.service.annotations (ternary .Values.ingress.annotations dict .Values.ingress.enabled) -}}
{{- range $key, $value := $annotations -}}
{{- if and (hasSuffix "backend-protocol" $key) (has (toString $value | lower) (list "https" "ssl")) -}}
{{- $https = true -}}
{{- else if and (eq $key "cloud.google.com/app-protocols") (contains `"HTTPS"` (toString $value)) -}}
{{- $https = true -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- if $https }}true{{ end -}}
{{- end -}}

{{/* The API version of the mutating policy, or nothing if it is off or the cluster lacks it. */}}
{{- define "refnudge.mutatingPolicyVersion" -}}
{{- $enabled := (.Values.mutatingPolicy).enabled -}}
{{- if kindIs "bool" $enabled | ternary $enabled .Values.admissionPolicy.enabled -}}
{{- if semverCompare ">=1.36.0-0" .Capabilities.KubeVersion.Version -}}
v1
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy" -}}
v1beta1
{{- end -}}
{{- end -}}
{{- end -}}

{{/* 80% of the memory limit, which leaves room for what Go does not count. */}}
{{- define "refnudge.goMemoryLimit" -}}
{{- $limit := ((.Values.resources).limits).memory | default "" | toJson | trimAll "\"" -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 -}}
{{- $bytes := mulf (regexFind "^[0-9.]+" $limit) (get $units (regexFind "[A-Za-z]*$" $limit)) -}}
{{- if $bytes }}{{ divf (mulf $bytes 0.8) 1048576 | int }}MiB{{ end -}}
{{- end -}}

{{/* Only these keys are mounted: argocd-secret also holds Argo CD's signing key. */}}
{{- define "refnudge.secretKeys" -}}
- webhook.azuredevops.password
- webhook.azuredevops.username
- webhook.bitbucket.secret
- webhook.bitbucket.uuid
- webhook.bitbucketserver.secret
- webhook.generic.secret
- webhook.github.secret
- webhook.gitlab.secret
- webhook.gogs.secret
- webhook.harbor.secret
- webhook.registry.secret
{{- end -}}
