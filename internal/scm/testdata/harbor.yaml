- name: a push
  payload:
    type: PUSH_ARTIFACT
    event_data: &data
      repository: {repo_full_name: charts/web}
      resources:
        - {tag: 1.0.0, resource_url: "harbor.example.com:8443/charts/web:1.0.0"}
        - {tag: "sha256:ab", resource_url: "harbor.example.com:8443/charts/web@sha256:ab"}
  want: artifact harbor.example.com/charts/web refs/tags/1.0.0
- {name: a CloudEvent, payload: {type: harbor.artifact.pushed, data: *data}, want: artifact harbor.example.com/charts/web refs/tags/1.0.0}
- {name: a pull, payload: {type: PULL_ARTIFACT, event_data: *data}, want: ignored other}
- {name: a deletion, payload: {type: DELETE_ARTIFACT, event_data: *data}, want: artifact harbor.example.com/charts/web refs/tags/1.0.0}
- {name: a deletion as a CloudEvent, payload: {type: harbor.artifact.deleted, data: *data}, want: artifact harbor.example.com/charts/web refs/tags/1.0.0}
- name: no full name
  payload: {type: PUSH_ARTIFACT, event_data: {repository: {namespace: charts, name: team/web}, resources: [{tag: v1, resource_url: harbor.example.com}]}}
  want: artifact harbor.example.com/charts/team/web refs/tags/v1
- name: no name but the resource's
  payload: {type: PUSH_ARTIFACT, event_data: {resources: [{tag: v1, resource_url: "harbor.example.com:8443/charts/web:v1"}]}}
  want: artifact harbor.example.com/charts/web refs/tags/v1
- {name: no resources, payload: {type: PUSH_ARTIFACT, event_data: {}}, want: ignored artifact}
