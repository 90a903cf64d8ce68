- name: a push lists its files
  event: push
  payload:
    ref: refs/heads/main
    before: a1
    commits: [{added: [a], modified: [b]}, {removed: [c]}]
    repository: &repository
      full_name: Acme/Deploy
      html_url: https://ghe.example.com/Acme/Deploy
      ssh_url: git@git.example.com:Acme/Deploy.git
      default_branch: main
  want: push ghe.example.com/acme/deploy git.example.com/acme/deploy refs/heads/main default=main files=a,b,c
- name: an imitator needs three fields
  event: push
  payload: {ref: refs/heads/env/dev, repository: &bare {html_url: "https://github.com/acme/deploy", default_branch: main}}
  want: push github.com/acme/deploy refs/heads/env/dev default=main
- name: a force push's file list is doubtful
  event: push
  payload: {ref: refs/heads/main, forced: true, commits: [{added: [a]}], repository: *bare}
  want: push github.com/acme/deploy refs/heads/main default=main doubtful=a
- name: a new branch's file list is doubtful
  event: push
  payload: {ref: refs/heads/x, before: "0000000000000000000000000000000000000000", commits: [{added: [a]}], repository: *bare}
  want: push github.com/acme/deploy refs/heads/x default=main doubtful=a
- name: a commit with empty lists spoils the file list
  event: push
  payload: {ref: refs/heads/main, commits: [{added: [a]}, {added: []}], repository: *bare}
  want: push github.com/acme/deploy refs/heads/main default=main doubtful=a
- name: a mistyped field spoils only the file list
  event: push
  payload: {forced: "yes", ref: refs/heads/main, commits: [{added: [a]}], repository: *bare}
  want: push github.com/acme/deploy refs/heads/main default=main doubtful=a
- name: a tag's file list is doubtful
  event: push
  payload: {ref: refs/tags/v1, commits: [{added: [a]}], repository: *bare}
  want: push github.com/acme/deploy refs/tags/v1 default=main doubtful=a
- {name: a push needs a ref, event: push, payload: {ref: 7, repository: *bare}, want: ignored push}
- {name: a push needs a URL, event: push, payload: {ref: main}, want: ignored push}
- {name: create, event: create, payload: {ref: v1, ref_type: tag, repository: *bare}, want: push github.com/acme/deploy refs/tags/v1 default=main}
- {name: delete, event: delete, payload: {ref: x, ref_type: branch, repository: *bare}, want: push github.com/acme/deploy refs/heads/x default=main}
- {name: an edit counts, event: pull_request, payload: {action: edited, number: 4, repository: *bare}, want: "pull_request github.com/acme/deploy pr=4:edited"}
- name: an API URL is enough
  event: pull_request
  payload: {action: opened, number: 4, pull_request: {head: {sha: ccccccc}}, repository: {name: deploy, owner: {login: acme}, url: "https://api.github.com/repos/acme/deploy"}}
  want: pull_request github.com/acme/deploy pr=4:opened@ccccccc
- {name: a new action counts, event: pull_request, payload: {action: rebased, number: 4, repository: *bare}, want: "pull_request github.com/acme/deploy pr=4:rebased"}
- {name: an assignment does not, event: pull_request, payload: {action: assigned, repository: *bare}, want: ignored pull_request}
- name: a rename gives both names
  event: repository
  payload: {action: renamed, changes: {repository: {name: {from: old}}}, repository: *bare}
  want: repository github.com/acme/deploy github.com/acme/old change=existence
- name: a transfer gives both owners
  event: repository
  payload: {action: transferred, changes: {owner: {from: {organization: {login: Former}}}}, repository: *bare}
  want: repository github.com/acme/deploy github.com/former/deploy change=existence
- name: a new default branch
  event: repository
  payload: {action: edited, changes: {default_branch: {from: master}}, repository: *bare}
  want: repository github.com/acme/deploy change=head
- name: new topics
  event: repository
  payload: {action: edited, changes: {topics: {from: [a]}}, repository: *bare}
  want: repository github.com/acme/deploy change=details
- name: an image
  event: package
  payload: {package: {name: charts/Web, package_type: CONTAINER, owner: {login: Acme}, package_version: {body: {}, container_metadata: {tag: {name: 1.2.0}}}}}
  want: artifact ghcr.io/acme/charts/web refs/tags/1.2.0
- name: an untagged image
  event: registry_package
  payload: {registry_package: {name: web, package_type: container, owner: {login: acme}}}
  want: ignored artifact
- {name: another kind of package, event: package, payload: {package: {name: web, package_type: npm}}, want: ignored artifact}
- {name: a ping, event: ping, payload: {zen: Keep it small.}, want: ignored ping}
- {name: any other event, event: star, payload: {}, want: ignored other}
- name: a push names its commits
  event: push
  payload: {ref: refs/heads/main, before: AAAAAAA, after: ddddddd, commits: [{id: bbbbbbb}, {id: no hash}, {id: ccccccc}, {id: ddddddd}], repository: *bare}
  want: push github.com/acme/deploy refs/heads/main@aaaaaaa..ddddddd+ccccccc+bbbbbbb default=main
- name: an annotated tag gives its commit
  event: push
  payload: {ref: refs/tags/v1, before: "0000000000000000000000000000000000000000", after: fffffff, head_commit: {id: ccccccc}, repository: *bare}
  want: push github.com/acme/deploy refs/tags/v1@..ccccccc default=main
- name: a deleted tag points nowhere
  event: push
  payload: {ref: refs/tags/v1, before: aaaaaaa, after: "0000000000000000000000000000000000000000", head_commit: {id: aaaaaaa}, repository: *bare}
  want: push github.com/acme/deploy refs/tags/v1@aaaaaaa.. default=main
