- name: a classic chart
  payload: &chart {repositoryName: charts, action: CREATED, component: {format: helm, name: api, version: 2.0.1}}
  want: artifact repository/charts/api refs/tags/2.0.1
- {name: a group, query: registry=n.example.com/repository/all, payload: *chart, want: artifact n.example.com/repository/all/api refs/tags/2.0.1}
- name: a deleted image
  payload: {repositoryName: oci, action: DELETED, component: {format: docker, name: helm/api, version: 2.0.1}}
  want: artifact helm/api oci/helm/api repository/oci/helm/api refs/tags/2.0.1
- {name: a library, payload: {repositoryName: libs, component: {format: maven2, name: api, version: "1"}}, want: ignored artifact}
- {name: an asset, payload: {repositoryName: charts, asset: {}}, want: ignored other}
