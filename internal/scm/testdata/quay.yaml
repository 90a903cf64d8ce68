- name: a push
  payload: &push {repository: acme/web, docker_url: "quay.example.com:8443/acme/web", updated_tags: [1.2.0, latest]}
  want: artifact quay.example.com/acme/web refs/tags/1.2.0 refs/tags/latest
- {name: another host, query: registry=mirror.example.com/quay, payload: *push, want: artifact mirror.example.com/quay/acme/web refs/tags/1.2.0 refs/tags/latest}
- {name: a build, payload: {repository: acme/web, docker_url: quay.io/acme/web, docker_tags: [latest]}, want: ignored artifact}
