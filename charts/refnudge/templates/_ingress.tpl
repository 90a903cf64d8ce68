{{/* The user's annotations, and those that an HTTPS backend needs with them. */}}
{{- define "refnudge.ingressAnnotations" -}}
{{- $annotations := include "refnudge.strings" .Values.ingress.annotations | fromYaml -}}
{{- include "refnudge.checkSuccessCodes" $annotations -}}
{{- $controller := printf "%s %s" .Values.ingress.ingressClassName (keys $annotations | join " ") -}}
{{- if include "refnudge.https" . -}}
{{- if regexMatch "\\balb\\b" $controller -}}
{{- $_ := merge $annotations (dict "alb.ingress.kubernetes.io/backend-protocol" "HTTPS" "alb.ingress.kubernetes.io/healthcheck-protocol" "HTTPS") -}}
{{- else if regexMatch "\\bnginx\\b" $controller -}}
{{- $_ := merge $annotations (dict "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS") -}}
{{- else if regexMatch "\\bappgw\\b|application-gateway" $controller -}}
{{- $_ := merge $annotations (dict "appgw.ingress.kubernetes.io/backend-protocol" "https") -}}
{{- end -}}
{{- end -}}
{{- toYaml $annotations -}}
{{- end -}}

{{/* Takes annotations, whose codes are such as "400", "200,400" or "200-499". */}}
{{- define "refnudge.checkSuccessCodes" -}}
{{- $codes := get . "alb.ingress.kubernetes.io/success-codes" -}}
{{- $healthy := empty $codes -}}
{{- range splitList "," (nospace $codes) -}}
{{- $range := splitList "-" . -}}
{{- if and (le (first $range | atoi) 200) (ge (last $range | atoi) 200) }}{{ $healthy = true }}{{ end -}}
{{- end -}}
{{- if not $healthy -}}
{{- fail (printf "remove alb.ingress.kubernetes.io/success-codes from the annotations: refnudge answers health checks with 200, so %q would mark a healthy pod unhealthy" $codes) -}}
{{- end -}}
{{- end -}}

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
