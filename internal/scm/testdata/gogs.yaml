- name: no file list is complete
  event: push
  payload:
    ref: refs/heads/main
    total_commits: 1
    commits: [{modified: [a]}]
    repository: &repository {html_url: "https://gogs.example.com/acme/deploy"}
  want: push gogs.example.com/acme/deploy refs/heads/main doubtful=a
- {name: a tag comes only as create, event: create, payload: {ref: v1, ref_type: tag, repository: *repository}, want: push gogs.example.com/acme/deploy refs/tags/v1}
