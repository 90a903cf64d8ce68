- name: a push
  payload: &push {domain: docker, event_type: pushed, jpd_origin: "https://shop.jfrog.io/artifactory", data: {repo_key: oci, image_name: api, tag: 2.0.1}}
  want: &want artifact shop.jfrog.io/oci/api refs/tags/2.0.1
- {name: a deletion, payload: {<<: *push, event_type: deleted}, want: *want}
- {name: a virtual repository, query: registry=shop.jfrog.io/all, payload: *push, want: artifact shop.jfrog.io/all/api refs/tags/2.0.1}
- {name: no origin, payload: {<<: *push, jpd_origin: ""}, want: artifact oci/api refs/tags/2.0.1}
- name: a classic chart
  payload: &chart {<<: *push, domain: artifact, event_type: deployed, data: {repo_key: helm, name: my-api-2.0.1-rc.1.tgz}}
  want: artifact shop.jfrog.io/artifactory/api/helm/helm/my-api shop.jfrog.io/artifactory/helm/my-api refs/tags/2.0.1-rc.1
- name: a file name with two readings
  query: registry=h.example
  payload: {<<: *chart, data: {name: api-2-1.0.0.tgz}}
  want: artifact h.example/api h.example/api-2 refs/tags/2-1.0.0 refs/tags/1.0.0
- {name: another file, payload: {<<: *chart, data: {name: api-1.0.jar}}, want: ignored artifact}
