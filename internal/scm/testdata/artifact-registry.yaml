- name: a push
  payload: {subscription: s, message: {messageId: "4", data: eyJhY3Rpb24iOiJJTlNFUlQiLCJ0YWciOiJldS1kb2NrZXIucGtnLmRldi9zaG9wL2hlbG0vYXBpOjIuMC4xIn0=}}
  want: &want artifact eu-docker.pkg.dev/shop/helm/api refs/tags/2.0.1
- {name: an unwrapped deletion, payload: {action: DELETE, tag: "eu-docker.pkg.dev/shop/helm/api:2.0.1"}, want: *want}
- {name: a push by digest, payload: {action: INSERT, digest: "eu-docker.pkg.dev/shop/helm/api@sha256:ab"}, want: ignored artifact}
- {name: data that is not base64, payload: {subscription: s, message: {data: "!"}}, want: ignored other}
- {name: data that is not JSON, payload: {subscription: s, message: {data: aGVsbG8=}}, want: ignored other}
