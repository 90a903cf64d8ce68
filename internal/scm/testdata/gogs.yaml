- name: four commits are all of them
  event: push
  payload:
    ref: refs/heads/main
    commits: [&commit {added: [a]}, *commit, *commit, *commit]
    repository: &repository {html_url: "https://gogs.example.com/acme/deploy"}
  want: push gogs.example.com/acme/deploy refs/heads/main files=a,a,a,a
- name: five may not be
  event: push
  payload: {ref: refs/heads/main, commits: [*commit, *commit, *commit, *commit, *commit], repository: *repository}
  want: push gogs.example.com/acme/deploy refs/heads/main doubtful=a,a,a,a,a
- {name: a tag comes only as create, event: create, payload: {ref: v1, ref_type: tag, repository: *repository}, want: push gogs.example.com/acme/deploy refs/tags/v1}
