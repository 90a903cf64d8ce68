- name: a whole commit list
  event: push
  payload:
    ref: refs/heads/main
    total_commits: 1
    commits: [{added: [a]}]
    repository: &repository {html_url: "http://gitea.svc:3000/acme/deploy", default_branch: main}
  want: push gitea.svc/acme/deploy refs/heads/main default=main files=a
- name: a cut commit list
  event: push
  payload: {ref: refs/heads/main, total_commits: 9, commits: [{added: [a]}], repository: *repository}
  want: push gitea.svc/acme/deploy refs/heads/main default=main doubtful=a
- name: the test delivery
  event: push
  payload: {ref: main, commits: [{added: null}, null], repository: *repository}
  want: push gitea.svc/acme/deploy main default=main
- {name: a deleted branch, event: delete, payload: {ref: x, ref_type: branch, repository: *repository}, want: push gitea.svc/acme/deploy refs/heads/x default=main}
- name: new commits
  event: pull_request
  payload: {action: synchronized, number: 4, pull_request: {head: {sha: ccccccc}}, repository: *repository}
  want: pull_request gitea.svc/acme/deploy pr=4:synchronized@ccccccc default=main
- {name: a review, event: pull_request, payload: {action: reviewed, repository: *repository}, want: ignored pull_request}
- {name: a new repository, event: repository, payload: {action: created, repository: *repository}, want: repository gitea.svc/acme/deploy default=main change=existence}
- {name: no repository, event: push, payload: {ref: main}, want: ignored push}
- name: a push names its commits
  event: push
  payload: {ref: refs/heads/main, before: aaaaaaa, after: ccccccc, commits: [{id: ccccccc}, {id: bbbbbbb}], repository: *repository}
  want: push gitea.svc/acme/deploy refs/heads/main@aaaaaaa..ccccccc+bbbbbbb default=main
- name: an annotated tag gives its commit
  event: push
  payload: {ref: refs/tags/v1, before: "0000000000000000000000000000000000000000", after: fffffff, head_commit: {id: ccccccc}, repository: *repository}
  want: push gitea.svc/acme/deploy refs/tags/v1@..ccccccc default=main
- name: a created branch gives its commit
  event: create
  payload: {ref: x, ref_type: branch, sha: ccccccc, repository: *repository}
  want: push gitea.svc/acme/deploy refs/heads/x@..ccccccc default=main
- name: a created tag's sha may be the tag object
  event: create
  payload: {ref: v1, ref_type: tag, sha: fffffff, repository: *repository}
  want: push gitea.svc/acme/deploy refs/tags/v1 default=main
- name: a rename gives the old name of every URL
  event: repository
  payload:
    action: renamed
    changes: {name: {from: Old}}
    repository: {full_name: acme/new, html_url: "https://example.com/gitea/acme/new", ssh_url: "git@code.example.com:acme/new.git"}
  want: >-
    repository example.com/gitea/acme/new code.example.com/acme/new example.com/acme/new
    example.com/gitea/acme/old code.example.com/acme/old example.com/acme/old change=existence
- name: an image
  payload: {action: created, package: &image {type: container, owner: {login: Shop}, name: helm/api, version: 2.0.1, html_url: "https://h.example/git/Shop/-/packages/container/helm%2Fapi/2.0.1"}}
  want: artifact h.example/shop/helm/api refs/tags/2.0.1
- {name: an image by digest, payload: {package: {<<: *image, version: "sha256:ab"}}, want: ignored artifact}
- name: a deleted classic chart under a prefix
  payload: {action: deleted, package: {<<: *image, type: helm, name: api, html_url: "https://h.example/git/Shop/-/packages/helm/api/2.0.1"}}
  want: artifact h.example/git/api/packages/shop/helm/api refs/tags/2.0.1
- {name: another package, payload: {package: {<<: *image, type: npm}}, want: ignored artifact}
