- name: every ref of a push
  event: repo:push
  payload:
    repository: &repository {full_name: acme/deploy, links: {html: {href: "https://bitbucket.org/acme/deploy"}}}
    push:
      changes:
        - {new: {type: branch, name: main, target: {hash: ccccccc}}, old: {target: {hash: aaaaaaa}}, commits: [{hash: ccccccc}, {hash: bbbbbbb}]}
        - {new: null, old: {type: branch, name: gone, target: {hash: ddddddd}}}
        - {new: {type: annotated_tag, name: v1, target: {hash: ccccccc}}, old: null}
  want: push bitbucket.org/acme/deploy refs/heads/main@aaaaaaa..ccccccc+bbbbbbb refs/heads/gone@ddddddd.. refs/tags/v1@..ccccccc
- {name: a push of nothing, event: "repo:push", payload: {repository: *repository, push: {changes: []}}, want: ignored push}
- name: a pull request's target
  event: pullrequest:fulfilled
  payload: {pullrequest: {id: 4, source: {commit: {hash: ccccccc}, repository: {full_name: fork/deploy}}, destination: {repository: *repository}}}
  want: pull_request bitbucket.org/acme/deploy pr=4:fulfilled@ccccccc
- {name: an approval, event: "pullrequest:approved", payload: {}, want: ignored other}
- name: a rename
  event: repo:updated
  payload: {repository: *repository, changes: {full_name: {old: acme/old, new: acme/deploy}}}
  want: repository bitbucket.org/acme/deploy bitbucket.org/acme/old change=existence
- name: a transfer
  event: repo:transfer
  payload: {repository: *repository, previous_owner: {username: former}}
  want: repository bitbucket.org/acme/deploy bitbucket.org/former/deploy change=existence
- {name: a fork, event: "repo:fork", payload: {fork: *repository}, want: repository bitbucket.org/acme/deploy change=existence}
