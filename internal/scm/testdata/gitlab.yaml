- name: a push under a path prefix
  event: Push Hook
  payload:
    ref: refs/heads/main
    total_commits_count: 1
    commits: [{timestamp: 2026-01-02 03:04:05 UTC, modified: [a]}]
    project: {id: 7, path_with_namespace: acme/team/deploy, web_url: "https://example.com/gitlab/acme/team/deploy", default_branch: main}
  want: push example.com/gitlab/acme/team/deploy example.com/acme/team/deploy example.com/7 refs/heads/main default=main files=a
- name: a cut commit list
  event: Push Hook
  payload: {ref: refs/heads/main, total_commits_count: 21, commits: [{added: [a]}], project: &project {web_url: "https://gitlab.com/acme/deploy"}}
  want: push gitlab.com/acme/deploy refs/heads/main doubtful=a
- {name: a tag, event: Tag Push Hook, payload: {ref: refs/tags/v1, project: *project}, want: push gitlab.com/acme/deploy refs/tags/v1}
- name: a merge request
  event: Merge Request Hook
  payload: {object_attributes: {action: update, id: 99, iid: 4, last_commit: {id: ccccccc}, target_project_id: 7}, project: *project}
  want: pull_request gitlab.com/acme/deploy gitlab.com/7 pr=4:update@ccccccc
- {name: an approval, event: Merge Request Hook, payload: {object_attributes: {action: approved}, project: *project}, want: ignored pull_request}
- name: a system hook's merge request
  event: System Hook
  payload: {object_kind: merge_request, object_attributes: {action: open, iid: 4}, project: *project}
  want: pull_request gitlab.com/acme/deploy pr=4:open
- name: a system hook's every ref
  event: System Hook
  payload: {event_name: repository_update, project_id: 7, project: *project, changes: [{ref: refs/heads/a, before: aaaaaaa, after: bbbbbbb}, {ref: refs/tags/b, after: fffffff}]}
  want: push gitlab.com/acme/deploy gitlab.com/7 refs/heads/a@aaaaaaa..bbbbbbb refs/tags/b
- name: a rename without a host
  event: System Hook
  payload: {event_name: project_rename, path_with_namespace: acme/new, old_path_with_namespace: acme/old}
  want: repository acme/new acme/old change=existence
- name: an update takes its host from a header
  event: System Hook
  header: {X-Gitlab-Instance: "https://git.example.com"}
  payload: {event_name: project_update, path_with_namespace: acme/deploy}
  want: repository git.example.com/acme/deploy change=head
- {name: a new user, event: System Hook, payload: {event_name: user_create}, want: ignored other}
- name: a push names its commits
  event: Push Hook
  payload: {ref: refs/heads/main, before: aaaaaaa, after: ccccccc, commits: [{id: bbbbbbb}, {id: ccccccc}], project: *project}
  want: push gitlab.com/acme/deploy refs/heads/main@aaaaaaa..ccccccc+bbbbbbb
- name: an annotated tag gives its commit
  event: Tag Push Hook
  payload: {ref: refs/tags/v1, before: "0000000000000000000000000000000000000000", after: fffffff, checkout_sha: ccccccc, commits: [{id: ccccccc}], project: *project}
  want: push gitlab.com/acme/deploy refs/tags/v1@..ccccccc
