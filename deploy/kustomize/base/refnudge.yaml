# Made by `make generate` from charts/refnudge; edit that instead.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: refnudge
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: refnudge
      app.kubernetes.io/instance: "refnudge"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: refnudge
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
---
# No data field, not even an empty one: Helm and Argo CD leave alone what they never declared.
apiVersion: v1
kind: ConfigMap
metadata:
  name: refnudge-journal
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: refnudge-journal
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [refnudge-journal]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: refnudge
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
rules:
  - apiGroups: [argoproj.io]
    resources: [applicationsets]
    verbs: [get, list, watch, patch]
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: refnudge-journal
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: refnudge-journal
subjects:
  - kind: ServiceAccount
    name: refnudge
    namespace: "argocd"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: refnudge
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: refnudge
subjects:
  - kind: ServiceAccount
    name: refnudge
    namespace: "argocd"
---
apiVersion: v1
kind: Service
metadata:
  name: refnudge
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
  annotations:
    refnudge/webhook-path: /api/webhook
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/instance: "refnudge"
  ports:
    - name: webhook
      port: 7000
      targetPort: webhook
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: refnudge
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: refnudge
      app.kubernetes.io/instance: "refnudge"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: refnudge
        app.kubernetes.io/name: refnudge
        app.kubernetes.io/version: 0.2.0
    spec:
      serviceAccountName: refnudge
      enableServiceLinks: false
      # The delay, 20 s to finish requests and writes, and 5 s to spare.
      terminationGracePeriodSeconds: 55
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: refnudge
          image: localhost/refnudge:0.2.0
          imagePullPolicy: IfNotPresent
          args: [serve]
          env:
            - name: REFNUDGE_POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: GOMEMLIMIT
              value: "409MiB"
            - name: REFNUDGE_APPLICATIONS
              value: "true"
            - name: REFNUDGE_JOURNAL
              value: "refnudge-journal"
            - name: REFNUDGE_LOG_LEVEL
              value: "info"
            - name: REFNUDGE_NAMESPACES
              value: "argocd"
            - name: REFNUDGE_SECRETS_DIR
              value: "/etc/refnudge/secrets"
            - name: REFNUDGE_SHUTDOWN_DELAY
              value: "30s"
            - name: REFNUDGE_WEBHOOK_PATH
              value: "/api/webhook"
            - name: REFNUDGE_WRITES_PER_SECOND
              value: "200"
          ports:
            - name: webhook
              containerPort: 7000
            - name: metrics
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          # Whole directories: the kubelet never updates a file mounted on its own.
          volumeMounts:
            - name: secrets
              mountPath: /etc/refnudge/secrets
              readOnly: true
      volumes:
        - name: secrets
          projected:
            sources:
              # Optional, because a stock argocd-secret has none of these keys.
              - secret:
                  name: "argocd-secret"
                  optional: true
                  items:
                    - key: webhook.azuredevops.password
                      path: webhook.azuredevops.password
                    - key: webhook.azuredevops.username
                      path: webhook.azuredevops.username
                    - key: webhook.bitbucket.secret
                      path: webhook.bitbucket.secret
                    - key: webhook.bitbucket.uuid
                      path: webhook.bitbucket.uuid
                    - key: webhook.bitbucketserver.secret
                      path: webhook.bitbucketserver.secret
                    - key: webhook.generic.secret
                      path: webhook.generic.secret
                    - key: webhook.github.secret
                      path: webhook.github.secret
                    - key: webhook.gitlab.secret
                      path: webhook.gitlab.secret
                    - key: webhook.gogs.secret
                      path: webhook.gogs.secret
                    - key: webhook.harbor.secret
                      path: webhook.harbor.secret
                    - key: webhook.registry.secret
                      path: webhook.registry.secret
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: refnudge
              app.kubernetes.io/instance: "refnudge"
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: refnudge
              app.kubernetes.io/instance: "refnudge"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: refnudge-argocd
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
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
      expression: request.userInfo.username == 'system:serviceaccount:argocd:refnudge'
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
    - name: changedAfter
      expression: |-
        variables.managersAfter.filter(e, !(e in variables.managersBefore)).map(e, {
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
    - name: changedBefore
      expression: |-
        variables.managersBefore.filter(e, !(e in variables.managersAfter)).map(e, {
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
    - expression: >-
        variables.after.all(k, k in ['metadata'] ||
        (k in variables.before && variables.after[k] == variables.before[k])) &&
        variables.before.all(k, k in ['metadata'] || k in variables.after)
      message: refnudge may change nothing outside metadata
      reason: Forbidden
    - expression: >-
        variables.after.metadata.all(k, k in variables.freeMetadata ||
        (k in variables.before.metadata && variables.after.metadata[k] == variables.before.metadata[k])) &&
        variables.before.metadata.all(k, k in variables.freeMetadata || k in variables.after.metadata)
      message: refnudge may change no metadata but annotations
      reason: Forbidden
    - expression: >-
        variables.annotationsAfter.all(k, k in variables.freeAnnotations ||
        (k in variables.annotationsBefore && variables.annotationsAfter[k] == variables.annotationsBefore[k])) &&
        variables.annotationsBefore.all(k, k in variables.freeAnnotations || k in variables.annotationsAfter)
      message: refnudge may change only the refresh annotations
      reason: Forbidden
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
  name: refnudge-argocd
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
spec:
  policyName: refnudge-argocd
  validationActions: [Deny]
