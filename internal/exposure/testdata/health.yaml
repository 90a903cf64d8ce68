# One table for refnudge status and for the Lua health checks. `health` is Argo CD's
# word; Healthy is Available, and Progressing is Pending. `says` is in the Lua's message.
- name: a balancer with an address
  object: {kind: Service, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}
  health: Healthy
- name: a balancer without one
  object: {kind: Service, spec: {type: LoadBalancer}, status: {loadBalancer: {}}}
  health: Progressing
- name: a balancer with no status at all
  object: {kind: Service, spec: {type: LoadBalancer, externalIPs: []}}
  health: Progressing
- name: external IPs and an empty status
  object: {kind: Service, spec: {type: LoadBalancer, externalIPs: [192.0.2.1]}, status: {loadBalancer: {}}}
  health: Healthy
  says: 192.0.2.1
- name: a Service that needs no address
  object: {kind: Service, spec: {type: ClusterIP}}
  health: Healthy

- name: one host admitted
  object: {kind: Route, spec: &route {to: {name: refnudge}}, status: {ingress: [{host: a, conditions: [&admitted {type: Admitted, status: "True"}]}]}}
  health: Healthy
- name: two admissions on one host
  object: {kind: Route, spec: *route, status: {ingress: [{host: a, conditions: [*admitted, *admitted]}]}}
  health: Healthy
- name: one host admitted by one of two routers
  object: {kind: Route, spec: *route, status: {ingress: [{host: a}, {host: a, conditions: [*admitted]}]}}
  health: Healthy
- name: one host admitted twice and another refused
  object:
    kind: Route
    spec: *route
    status:
      ingress:
        - {host: a, conditions: [*admitted, *admitted]}
        - {host: b, conditions: [&refused {type: Admitted, status: "False", reason: HostAlreadyClaimed, message: it is taken}]}
  health: Degraded
  says: it is taken
- name: one host admitted twice and another undecided
  object: {kind: Route, spec: *route, status: {ingress: [{host: a, conditions: [*admitted, *admitted]}, {host: b, conditions: [{type: Admitted, status: Unknown}]}]}}
  health: Progressing
- name: a refusal outweighs a wait
  object: {kind: Route, spec: *route, status: {ingress: [{host: a}, {host: b, conditions: [*refused]}]}}
  health: Degraded
- name: no host at all
  object: {kind: Route, spec: *route, status: {ingress: []}}
  health: Progressing
- name: no status
  object: {kind: Route, spec: {host: a, to: {name: refnudge}}}
  health: Progressing

- name: manifests that fail to render
  object: {kind: Application, status: {health: {status: Healthy}, conditions: [{type: ComparisonError, message: no such chart}]}}
  health: Degraded
  says: no such chart
- name: an invalid spec
  object: {kind: Application, status: {health: {status: Unknown}, conditions: [{type: InvalidSpecError, message: no such project}]}}
  health: Degraded
  says: no such project
- name: a warning
  object: {kind: Application, status: {health: {status: Healthy}, conditions: [{type: OrphanedResourceWarning, message: w}]}}
  health: Healthy
- name: its own health
  object: {kind: Application, status: {health: {status: Suspended, message: paused}}}
  health: Suspended
  says: paused
- name: a new Application
  object: {kind: Application}
  health: Progressing
