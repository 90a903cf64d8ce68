- name: a push
  payload: {action: push, target: {repository: helm/api, tag: 2.0.1}, request: &request {host: shop.azurecr.io}}
  want: artifact shop.azurecr.io/helm/api refs/tags/2.0.1
- {name: a push by digest, payload: {action: push, target: {repository: helm/api}, request: *request}, want: ignored artifact}
- {name: a deleted manifest, payload: {action: delete, target: {repository: helm/api}, request: *request}, want: artifact shop.azurecr.io/helm/api refs/*}
- {name: a quarantine, payload: {action: quarantine, target: {repository: helm/api, tag: 2.0.1}}, want: ignored other}
- {name: a ping, payload: {action: ping}, want: ignored ping}
