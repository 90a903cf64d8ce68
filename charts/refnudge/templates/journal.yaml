{{- $metadata := include "refnudge.metadata" (list . (dict "name" (include "refnudge.journal" .))) }}
# No data field, not even an empty one: Helm and Argo CD leave alone what they never declared.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- $metadata | nindent 2 }}
{{- if .Values.rbac.create }}
---
{{- /* A Role of its own, since the other may be a ClusterRole. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- $metadata | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ include "refnudge.journal" . }}]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "refnudge.journal" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "refnudge.account" . }}
    namespace: {{ quote .Release.Namespace }}
{{- end }}
