- name: a label
  event: pull_request
  payload: {action: label_cleared, number: 4, repository: {html_url: "https://forge.example.com/acme/deploy"}}
  want: pull_request forge.example.com/acme/deploy pr=4:label_cleared
