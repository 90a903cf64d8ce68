{{/* Takes the root context, and the block of values with a path and a pathType. */}}
{{- define "refnudge.ingressPath" -}}
{{- $root := first . -}}
{{- $path := (last .).path | default $root.Values.ingress.path | default $root.Values.webhookPath -}}
{{- $type := (last .).pathType | default $root.Values.ingress.pathType -}}
{{- /* ImplementationSpecific is an exact match on some controllers, such as AWS's and Google's. */ -}}
{{- $below := printf "%s/" (trimSuffix "/" $root.Values.webhookPath) -}}
{{- if and $root.Values.hooks (not (and (eq $type "Prefix") (hasPrefix (printf "%s/" (trimSuffix "/" $path)) $below))) -}}
{{- fail (printf "hooks are served at %sNAME, which the Ingress's %s path %q may not reach: use pathType Prefix, with the path %s" $below $type $path $root.Values.webhookPath) -}}
{{- end -}}
- path: {{ quote $path }}
  pathType: {{ $type }}
  backend:
    service:
      name: {{ include "refnudge.name" $root }}
      port:
        number: {{ $root.Values.service.port }}
{{- end -}}
