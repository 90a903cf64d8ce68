- name: every ref and every clone URL
  event: repo:refs_changed
  payload:
    date: 2026-01-02T03:04:05+02:00
    repository: &repository
      slug: deploy
      project: {key: OPS}
      links: {clone: [{href: "ssh://git@bb.example.com:7999/ops/deploy.git"}, {href: "https://bb.example.com/scm/ops/deploy.git"}]}
    changes: [{ref: {id: refs/heads/main}, fromHash: aaaaaaa, toHash: ccccccc}, {refId: refs/tags/v1, toHash: fffffff}]
    toCommit: {id: ccccccc}
    commits: [{id: bbbbbbb}]
  want: push bb.example.com/ops/deploy bb.example.com/scm/ops/deploy refs/heads/main@aaaaaaa..ccccccc refs/tags/v1
- name: a mirror with too many refs to list
  event: mirror:repo_synchronized
  payload: {refLimitExceeded: true, repository: &unlinked {slug: deploy, project: {key: OPS}}}
  want: push ops/deploy scm/ops/deploy under-prefix refs/*
- name: a pull request
  event: pr:modified
  payload: {pullRequest: {id: 4, fromRef: {latestCommit: ccccccc}, createdDate: "2026-01-02T03:04:05Z", toRef: {repository: *repository}}}
  want: pull_request bb.example.com/ops/deploy bb.example.com/scm/ops/deploy pr=4:modified@ccccccc
- name: a rename
  event: repo:modified
  payload: {new: *unlinked, old: {slug: old, project: {key: OPS}}}
  want: repository ops/deploy scm/ops/deploy ops/old scm/ops/old under-prefix change=existence
- {name: a ping, event: "diagnostics:ping", payload: {test: true}, want: ignored ping}
- name: a lone annotated tag gets the commits
  event: repo:refs_changed
  payload: {repository: *unlinked, changes: [{refId: refs/tags/v1, toHash: fffffff}], toCommit: {id: ccccccc}, commits: [{id: ccccccc}, {id: bbbbbbb}]}
  want: push ops/deploy scm/ops/deploy under-prefix refs/tags/v1@..ccccccc+bbbbbbb
- name: a clone link shows the context path
  event: repo:refs_changed
  payload:
    changes: [{refId: refs/heads/main}]
    repository: {slug: deploy, project: {key: OPS}, links: {clone: [{href: "https://example.com/bitbucket/scm/ops/deploy.git"}]}}
  want: push example.com/bitbucket/scm/ops/deploy example.com/ops/deploy example.com/scm/ops/deploy refs/heads/main
