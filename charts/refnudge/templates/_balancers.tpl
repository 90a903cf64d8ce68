{{/* The user's annotations, and those that an HTTPS backend needs with them. */}}
{{- define "refnudge.ingressAnnotations" -}}
{{- $annotations := include "refnudge.strings" .Values.ingress.annotations | fromYaml -}}
{{- include "refnudge.checkSuccessCodes" $annotations -}}
{{- $controller := printf "%s %s" .Values.ingress.ingressClassName (keys $annotations | join " ") -}}
{{- if include "refnudge.https" . -}}
{{- if regexMatch "\\balb\\b" $controller -}}
{{- $_ := merge $annotations (dict "alb.ingress.kubernetes.io/backend-protocol" "HTTPS" "alb.ingress.kubernetes.io/healthcheck-protocol" "HTTPS") -}}
{{- include "refnudge.secureHealthCheck" (list $annotations "alb.ingress.kubernetes.io/") -}}
{{- else if regexMatch "\\bnginx\\b" $controller -}}
{{- $_ := merge $annotations (dict "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS") -}}
{{- else if regexMatch "\\bappgw\\b|application-gateway" $controller -}}
{{- if not .Values.tls.secretName -}}
{{- fail "Application Gateway verifies the pod's certificate, and refuses a self-signed one: set tls.secretName" -}}
{{- end -}}
{{- $_ := merge $annotations (dict "appgw.ingress.kubernetes.io/backend-protocol" "https") -}}
{{- end -}}
{{- end -}}
{{- toYaml $annotations -}}
{{- end -}}

{{/* The same for the Service. */}}
{{- define "refnudge.serviceAnnotations" -}}
{{- $annotations := include "refnudge.strings" .Values.service.annotations | fromYaml -}}
{{- /* The ALB controller reads it here too, whoever made the Ingress. */ -}}
{{- include "refnudge.checkSuccessCodes" $annotations -}}
{{- if include "refnudge.https" . -}}
{{- /* Always, since GKE serves an Ingress that bears no sign of it. */ -}}
{{- $_ := merge $annotations (dict "cloud.google.com/app-protocols" `{"webhook":"HTTPS"}`) -}}
{{- $nlb := "service.beta.kubernetes.io/aws-load-balancer-" -}}
{{- /* Without a certificate of its own, an NLB passes the sender's TLS through. */ -}}
{{- if hasKey $annotations (print $nlb "ssl-cert") -}}
{{- $_ := merge $annotations (dict (print $nlb "backend-protocol") "ssl") -}}
{{- end -}}
{{- include "refnudge.secureHealthCheck" (list $annotations $nlb) -}}
{{- end -}}
{{- toYaml $annotations -}}
{{- end -}}

{{/* Takes annotations and their prefix, and turns an HTTP health check of the webhook port into HTTPS. */}}
{{- define "refnudge.secureHealthCheck" -}}
{{- $protocol := print (last .) "healthcheck-protocol" -}}
{{- $port := get (first .) (print (last .) "healthcheck-port") -}}
{{- if and (eq (get (first .) $protocol | upper) "HTTP") (has $port (list "" "traffic-port" "webhook" "7000")) -}}
{{- $_ := set (first .) $protocol "HTTPS" -}}
{{- end -}}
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
