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
  payload: {ref: refs/heads/main, total_commits_count: 21, commits: [{modified: [a]}], project: &project {web_url: "https://gitlab.com/acme/deploy"}}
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
  want: repository acme/new acme/old under-prefix change=existence
- name: an update takes its host from a header
  event: System Hook
  header: {X-Gitlab-Instance: "https://git.example.com"}
  payload: {event_name: project_update, path_with_namespace: acme/deploy}
  want: repository git.example.com/acme/deploy under-prefix change=head
- {name: a new user, event: System Hook, payload: {event_name: user_create}, want: ignored other}
- name: a push names its commits
  event: Push Hook
  payload: {ref: refs/heads/main, before: aaaaaaa, after: ccccccc, commits: [{id: bbbbbbb}, {id: ccccccc}], project: *project}
  want: push gitlab.com/acme/deploy refs/heads/main@aaaaaaa..ccccccc+bbbbbbb
- name: an annotated tag gives its commit
  event: Tag Push Hook
  payload: {ref: refs/tags/v1, before: "0000000000000000000000000000000000000000", after: fffffff, checkout_sha: ccccccc, commits: [{id: ccccccc}], project: *project}
  want: push gitlab.com/acme/deploy refs/tags/v1@..ccccccc
- name: an added file may have been moved
  event: Push Hook
  payload: {ref: refs/heads/main, total_commits_count: 2, commits: [{modified: [a]}, {added: [b]}], project: *project}
  want: push gitlab.com/acme/deploy refs/heads/main doubtful=a,b
- name: a removed file was not
  event: Push Hook
  payload: {ref: refs/heads/main, total_commits_count: 1, commits: [{added: [], removed: [a]}], project: *project}
  want: push gitlab.com/acme/deploy refs/heads/main files=a
- name: the Test button of repository updates
  event: System Hook
  payload: {event_name: repository_update, project_id: 7, changes: [{ref: refs/heads/main}]}
  want: ignored push
- name: a nameless ref spares the rest
  event: System Hook
  payload: {event_name: repository_update, project: *project, changes: [{after: aaaaaaa}, {ref: refs/heads/a}]}
  want: push gitlab.com/acme/deploy refs/heads/a
- name: an old merge request
  event: Merge Request Hook
  payload:
    object_attributes:
      action: open
      iid: 4
      target_project_id: 7
      source: {http_url: "https://git.example.com/fork/deploy.git"}
      target: {http_url: "https://git.example.com/acme/deploy.git", ssh_url: "git@code.example.com:acme/deploy.git"}
  want: pull_request git.example.com/acme/deploy code.example.com/acme/deploy git.example.com/7 pr=4:open
- name: a push with a path but no URL
  event: Push Hook
  header: {X-Gitlab-Instance: "https://git.example.com"}
  payload: {ref: refs/heads/main, project: {path_with_namespace: acme/deploy}}
  want: push git.example.com/acme/deploy under-prefix refs/heads/main
