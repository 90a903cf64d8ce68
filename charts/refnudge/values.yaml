# For a parent chart, whose dependency has `condition: refnudge.enabled`.
enabled: true

image:
  # Where the image is. `make image` builds one to push to a registry of your own.
  repository: localhost/refnudge
  # Defaults to the chart's appVersion.
  tag: ""
  # A digest such as sha256:..., used in place of the tag.
  digest: ""
  # When the kubelet pulls.
  pullPolicy: IfNotPresent
# Secrets for a private registry, each as {name: ...}.
imagePullSecrets: []

# Replaces the name of every object, which is otherwise made from the release's.
fullnameOverride: ""
# Further labels of the pods, and of every object but extraObjects.
commonLabels: {}
# Replicas are equal, and need no leader. Ignored with autoscaling.
replicaCount: 2

# Where Git hosts post. The Ingress, HTTPRoute and Route follow it.
webhookPath: /api/webhook
# Namespaces to watch besides the release's. Each name gets a Role; a glob such as
# team-* needs a ClusterRole.
namespaces: []
# Refresh Applications as well as ApplicationSets.
applications: true
# Pairs of names for one Git host, such as gitea.gitea.svc=git.example.com.
hostAliases: []
# Senders accepted unverified while they have no secret, such as github.
allowUnsigned: []
# Pace of each replica's writes to Kubernetes.
writesPerSecond: 200
# debug, info, warn or error.
logLevel: info
# How long a pod keeps serving after it is told to stop: longer than the balancer
# takes to drop it. The grace period is this plus 25 s.
shutdownDelaySeconds: 30

secrets:
  # The Secret whose webhook.* keys are mounted; no other key is. It need not exist.
  name: argocd-secret
  # Keys to take from other Secrets instead, which an Argo CD $name:key reference needs:
  #   webhook.github.secret: {name: github-webhook, key: secret}
  from: {}

# A URL for each team, at webhookPath/NAME, that speaks only for its repositories. Its
# Secret has the usual webhook.* keys, and need not exist:
#   - {name: team-a, repos: [github.com/team-a/*], secretName: team-a-webhook}
hooks: []
# The refnudges of other clusters, which get each verified event, or those about repos.
# The Secret has the target's webhook.generic.secret, and may have a ca.crt:
#   - {name: eu, url: https://hook.eu.example.com/api/webhook, secretName: forward-eu}
forward: []

# HTTPS between the balancer and the pod.
tls:
  # A kubernetes.io/tls Secret, reloaded when it changes.
  secretName: ""
  # A certificate made in memory. Switched on for you if an annotation or the Route
  # asks for an HTTPS backend and there is no secretName.
  selfSigned: false

service:
  # ClusterIP, NodePort or LoadBalancer. It carries the webhook port alone.
  type: ClusterIP
  # The port that the Service listens on.
  port: 7000
  # Annotations, such as a cloud's load balancer settings.
  annotations: {}
  # Further labels.
  labels: {}
  # Which controller implements a LoadBalancer.
  loadBalancerClass: ""
  # CIDRs that may reach a LoadBalancer.
  loadBalancerSourceRanges: []
  # Addresses that you route to the nodes yourself.
  externalIPs: []

# The same keys as applicationSet.ingress in the Argo CD chart.
ingress:
  # Create an Ingress.
  enabled: false
  # Which controller implements it, such as alb or nginx.
  ingressClassName: ""
  # Defaults to global.domain; without either, the Ingress answers for any host.
  hostname: ""
  # Annotations. Numbers and booleans become strings.
  annotations: {}
  # Further labels.
  labels: {}
  # Defaults to webhookPath.
  path: ""
  # Prefix, Exact or ImplementationSpecific. hooks need Prefix.
  pathType: Prefix
  # Terminate TLS for hostname with the Secret <name>-tls, such as refnudge-tls.
  tls: false
  # Further hosts, each as {name, path, pathType}.
  extraHosts: []
  # Whole path entries, put before the webhook's. May hold templates.
  extraPaths: []
  # Whole rules, put last. May hold templates.
  extraRules: []
  # Whole TLS entries, such as one for a Secret of another name.
  extraTls: []

httproute:
  # Create a Gateway API HTTPRoute.
  enabled: false
  # The Gateways to attach to.
  parentRefs: []
  # Host names; without any, those of the Gateway's listeners.
  hostnames: []
  # Annotations.
  annotations: {}
  # Further labels.
  labels: {}

route:
  # Create an OpenShift Route.
  enabled: false
  # Without one, OpenShift makes a host name.
  hostname: ""
  # edge, reencrypt or passthrough. The last two want tls.secretName.
  termination: edge
  # Annotations.
  annotations: {}
  # Further labels.
  labels: {}

serviceAccount:
  # Create the account.
  create: true
  # Defaults to the name of the other objects.
  name: ""
  # Annotations.
  annotations: {}

rbac:
  # Grant get, list, watch and patch on Applications and ApplicationSets, get and
  # patch on the journal's ConfigMap, and no more.
  create: true

admissionPolicy:
  # Let the account change only the refresh annotations, since patch on an
  # ApplicationSet otherwise amounts to control of the cluster. Needs Kubernetes
  # 1.30, and is left out before that.
  enabled: true

mutatingPolicy:
  # Have the API server renew an ApplicationSet's refresh request when a reconcile
  # that may have missed it removes it. Needs Kubernetes 1.36 or the beta API, and is
  # left out otherwise. null follows admissionPolicy.enabled: both are cluster-scoped.
  enabled: null

podDisruptionBudget:
  # Create a disruption budget.
  enabled: true
  # A number or a percentage.
  maxUnavailable: 1

autoscaling:
  # Create a HorizontalPodAutoscaler.
  enabled: false
  # The fewest replicas.
  minReplicas: 2
  # The most replicas. Each holds its own watches.
  maxReplicas: 6
  # Percent of the CPU request.
  targetCPUUtilizationPercentage: 70

networkPolicy:
  # Admit only the webhook and metrics ports. Needed where the Argo CD chart has
  # global.networkPolicy.defaultDenyIngress.
  enabled: false
  # Peers that may reach the webhook; anyone if empty.
  webhookFrom: []
  # Peers that may reach the metrics, besides the replicas; any pod in the cluster if empty.
  metricsFrom: []

serviceMonitor:
  # Create a Prometheus Operator ServiceMonitor, and a Service for the metrics.
  enabled: false
  # How often to scrape.
  interval: 30s
  # The labels that your Prometheus selects by.
  labels: {}
  # Rules for the targets' labels, before a scrape.
  relabelings: []
  # Rules for the samples, after it.
  metricRelabelings: []

prometheusRule:
  # Create a Prometheus Operator PrometheusRule with refnudge's alerts.
  enabled: false
  # The labels that your Prometheus selects by.
  labels: {}

# GOMEMLIMIT is set to 80% of the memory limit.
resources:
  # What the scheduler reserves.
  requests: {cpu: 50m, memory: 128Mi}
  # Room for the largest bodies, and tens of thousands of objects.
  limits: {memory: 512Mi}

# The restricted Pod Security level, with no fixed ids, which OpenShift assigns.
podSecurityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
# The container's half of the same.
securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}

# Replaces the default, which prefers to spread over zones and nodes.
topologySpreadConstraints: []
# Annotations of the Deployment.
deploymentAnnotations: {}
# Annotations of the pods.
podAnnotations: {}
# Further labels of the pods.
podLabels: {}
# The pods' priority class.
priorityClassName: ""
# Labels that a node must have.
nodeSelector: {}
# Taints to tolerate.
tolerations: []
# Affinity rules.
affinity: {}
# Further environment variables, as in a container.
extraEnv: []
# Further volumes, as in a pod. The names secrets, config and tls are the chart's.
extraVolumes: []
# Further mounts, as in a container.
extraVolumeMounts: []
# Further objects, such as an ExternalSecret, each as a map or a string. Helm renders
# them as templates, so write another tool's {{ .x }} as {{ `{{ .x }}` }}.
extraObjects: []
