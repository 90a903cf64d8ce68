- name: a push
  payload: {events: [&push {action: push, target: &target {repository: helm/api, tag: 2.0.1}, request: &request {host: "r.example.com:5000"}}]}
  want: artifact r.example.com/helm/api refs/tags/2.0.1
- {name: a pull, payload: {events: [&pull {action: pull, target: {repository: read, tag: v9}, request: *request}]}, want: ignored other}
- {name: a blob, payload: {events: [&blob {action: push, target: {repository: layer}, request: *request}]}, want: ignored other}
- {name: a deleted tag, payload: {events: [{action: delete, target: *target, request: *request}]}, want: artifact r.example.com/helm/api refs/tags/2.0.1}
- name: unrelated events
  payload: {events: [*pull, *push, *blob, {action: push, target: {repository: web, tag: v3, url: "https://s.example.com/v2/web/manifests/v3"}}]}
  want: artifact r.example.com/helm/api s.example.com/web refs/tags/2.0.1 refs/tags/v3
- name: other hosts
  query: registry=a.example.com&registry=oci://b.example.com:5000/cache/
  payload: {events: [*push]}
  want: artifact a.example.com/helm/api b.example.com/cache/helm/api refs/tags/2.0.1
