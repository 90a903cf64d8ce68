{{- /* By version, because helm template knows no single kinds. The API is always on from 1.30. */ -}}
{{- if and .Values.admissionPolicy.enabled (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "refnudge.clusterName" . }}
  labels:
    {{- include "refnudge.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [applications, applicationsets]
  matchConditions:
    - name: refnudge-account
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "refnudge.account" . }}'
  variables:
    - name: after
      expression: dyn(object)
    - name: before
      expression: dyn(oldObject)
    - name: annotationsAfter
      expression: variables.after.metadata.?annotations.orValue({})
    - name: annotationsBefore
      expression: variables.before.metadata.?annotations.orValue({})
    # The API server itself changes the first three. The last validation covers managedFields.
    - name: freeMetadata
      expression: "['managedFields', 'resourceVersion', 'generation', 'annotations']"
    - name: freeAnnotations
      expression: >-
        request.kind.kind == 'ApplicationSet'
        ? ['argocd.argoproj.io/application-set-refresh', 'refnudge/owed']
        : ['argocd.argoproj.io/refresh', 'argocd.argoproj.io/refresh-timestamp',
        'argocd.argoproj.io/hydrate', 'argocd.argoproj.io/hydrate-timestamp']
    - name: managersAfter
      expression: variables.after.metadata.?managedFields.orValue([])
    - name: managersBefore
      expression: variables.before.metadata.?managedFields.orValue([])
    - name: freeFields
      expression: variables.freeAnnotations.map(k, 'f:' + k) + ['.']
    # The entries of managedFields that differ, with what each owns split into free and fixed.
    {{- range list (list "After" "Before") (list "Before" "After") }}
    - name: changed{{ first . }}
      expression: |-
        variables.managers{{ first . }}.filter(e, !(e in variables.managers{{ last . }})).map(e, {
          'id': dyn([e.?manager.orValue(''), e.operation, e.?subresource.orValue(''), e.apiVersion]),
          'top': dyn(e.?fieldsV1.orValue({})),
          'metadata': dyn(e.?fieldsV1[?'f:metadata'].orValue({})),
          'annotations': dyn(e.?fieldsV1[?'f:metadata'][?'f:annotations'].orValue({}))
        }).map(e, {
          'id': e.id,
          'free': dyn(e.annotations.filter(k, k in variables.freeFields)),
          'fixed': dyn(
            e.top.map(k, k != 'f:metadata', dyn({k: e.top[k]})) +
            e.metadata.map(k, k != 'f:annotations', dyn({'metadata/' + k: e.metadata[k]})) +
            e.annotations.map(k, !(k in variables.freeFields), dyn({'annotations/' + k: e.annotations[k]})))
        })
    {{- end }}
    - name: ownID
      expression: dyn(['refnudge', 'Update', '', string(variables.before.apiVersion)])
    # When refnudge becomes the eleventh manager that updates, the API server folds the oldest
    # into ancient-changes. CEL cannot check that sum. Managers that apply are never folded.
    - name: folding
      expression: >-
        variables.managersBefore.filter(e, e.operation == 'Update').size() >= 10 &&
        variables.managersAfter.filter(e, e.operation == 'Update').size() >= 10 &&
        !variables.managersBefore.exists(e, e.?manager.orValue('') == 'refnudge' && e.operation == 'Update')
  # Each names what may differ, so that a field such as an Application's operation,
  # or one that Argo CD adds later, is covered too.
  validations:
    {{- range list
      (list "variables.after" "variables.before" "['metadata']" "nothing outside metadata")
      (list "variables.after.metadata" "variables.before.metadata" "variables.freeMetadata" "no metadata but annotations")
      (list "variables.annotationsAfter" "variables.annotationsBefore" "variables.freeAnnotations" "only the refresh annotations") }}
    {{- $after := index . 0 }}{{ $before := index . 1 }}{{ $free := index . 2 }}
    - expression: >-
        {{ $after }}.all(k, k in {{ $free }} ||
        (k in {{ $before }} && {{ $after }}[k] == {{ $before }}[k])) &&
        {{ $before }}.all(k, k in {{ $free }} || k in {{ $after }})
      message: refnudge may change {{ last . }}
      reason: Forbidden
    {{- end }}
    # Whoever is made the owner of a field deletes it with their next apply. So every manager
    # keeps what is fixed, and refnudge alone may gain what is free.
    - expression: |-
        variables.changedAfter.all(a,
          (a.id == variables.ownID && a.fixed.size() == 0) ||
          (variables.folding && a.id[0] == 'ancient-changes' && a.id[1] == 'Update') ||
          variables.changedBefore.exists(b, a.id == b.id && sets.equivalent(a.fixed, b.fixed) &&
            (a.id == variables.ownID || sets.contains(b.free, a.free)))) &&
        variables.changedBefore.all(b,
          b.fixed.size() == 0 ||
          (variables.folding && b.id[1] == 'Update') ||
          variables.changedAfter.exists(a, a.id == b.id && sets.equivalent(a.fixed, b.fixed)))
      message: refnudge may change who manages the refresh annotations only, and only as the field manager refnudge
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "refnudge.clusterName" . }}
  labels:
    {{- include "refnudge.labels" . | nindent 4 }}
spec:
  policyName: {{ include "refnudge.clusterName" . }}
  validationActions: [Deny]
{{- end }}
