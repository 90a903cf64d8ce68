- name: every ref of a push
  payload:
    eventType: git.push
    resource:
      refUpdates: [{name: refs/heads/a, oldObjectId: aaaaaaa}, {name: refs/heads/main, newObjectId: ccccccc}]
      commits: [{commitId: bbbbbbb}]
      repository: &repository
        name: deploy
        project: {name: My Shop}
        defaultBranch: refs/heads/main
        remoteUrl: https://acme.visualstudio.com/DefaultCollection/My%20Shop/_git/deploy
  want: push dev.azure.com/acme/my shop/deploy refs/heads/a@aaaaaaa.. refs/heads/main@..ccccccc default=main
- name: a pull request with a null date
  payload: {eventType: git.pullrequest.updated, resource: {closedDate: null, pullRequestId: 4, lastMergeSourceCommit: {commitId: ccccccc}, repository: *repository}}
  want: pull_request dev.azure.com/acme/my shop/deploy pr=4:updated@ccccccc default=main
- name: a rename
  payload: {eventType: git.repo.renamed, resource: {oldName: old, repository: *repository}}
  want: repository dev.azure.com/acme/my shop/deploy dev.azure.com/acme/my shop/old default=main change=existence
- name: a deletion
  payload: {eventType: git.repo.deleted, resource: {repositoryName: web, project: {name: shop, url: "https://dev.azure.com/acme/_apis/projects/1"}}}
  want: repository dev.azure.com/acme/shop/web change=existence
- {name: a deletion with no URL, payload: {eventType: git.repo.deleted, resource: {repositoryName: web}}, want: ignored repository}
- name: a server's short URL
  payload:
    eventType: git.pullrequest.created
    resource: {pullRequestId: 4, repository: {name: Web, project: {name: Web}, remoteUrl: "https://example.com/tfs/Main/_git/Web"}}
  want: pull_request example.com/tfs/main/web example.com/tfs/main/web/web pr=4:created
- name: a server's long URL
  payload:
    eventType: git.pullrequest.created
    resource: {pullRequestId: 4, repository: {name: Web, project: {name: Web}, remoteUrl: "https://example.com/tfs/Main/Web/_git/Web"}}
  want: pull_request example.com/tfs/main/web/web example.com/tfs/main/web pr=4:created
- {name: no resource details, payload: {eventType: git.push, resource: null}, want: ignored push}
- {name: a build, payload: {eventType: build.complete}, want: ignored other}
- name: a lone ref gets the commits
  payload:
    eventType: git.push
    resource:
      refUpdates: [{name: refs/heads/main, oldObjectId: aaaaaaa, newObjectId: ccccccc}]
      commits: [{commitId: ccccccc}, {commitId: bbbbbbb}]
      repository: *repository
  want: push dev.azure.com/acme/my shop/deploy refs/heads/main@aaaaaaa..ccccccc+bbbbbbb default=main
