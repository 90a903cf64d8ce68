{{- /*
A running reconcile can remove a refresh request that it never saw. While the marker is there,
this turns the removal into one more request, so the next reconcile starts with it and reads Git.
*/ -}}
{{- with include "refnudge.mutatingPolicyVersion" . }}
{{- $refresh := "argocd.argoproj.io/application-set-refresh" }}
{{- $owed := "refnudge/owed" }}
{{- $watched := include "refnudge.namespaces" $ | replace "," "|" | replace "?" "." | replace "*" ".*" }}
apiVersion: admissionregistration.k8s.io/{{ . }}
kind: MutatingAdmissionPolicy
metadata:
  name: {{ include "refnudge.clusterName" $ }}
  labels:
    {{- include "refnudge.labels" $ | nindent 4 }}
spec:
  # A fault here must never stop Argo CD. refnudge then asks again by itself.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [applicationsets]
  matchConditions:
    # A namespaceSelector could not express a glob.
    - name: watched-namespace
      expression: request.namespace.matches('^({{ $watched }})$')
    - name: request-removed
      expression: >-
        '{{ $refresh }}' in oldObject.metadata.?annotations.orValue({}) &&
        !('{{ $refresh }}' in object.metadata.?annotations.orValue({}))
    - name: refresh-owed
      expression: object.metadata.?annotations[?'{{ $owed }}'].orValue('') != ''
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: 'add', path: '/metadata/annotations/{{ replace "/" "~1" $refresh }}', value: 'true'},
          JSONPatch{op: 'remove', path: '/metadata/annotations/{{ replace "/" "~1" $owed }}'}]
---
apiVersion: admissionregistration.k8s.io/{{ . }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: {{ include "refnudge.clusterName" $ }}
  labels:
    {{- include "refnudge.labels" $ | nindent 4 }}
spec:
  policyName: {{ include "refnudge.clusterName" $ }}
{{- end }}
