- name: a push
  payload: &push
    source: aws.codecommit
    detail-type: CodeCommit Repository State Change
    region: us-east-2
    detail: &detail {event: referenceUpdated, repositoryName: Shop, referenceFullName: refs/heads/main, oldCommitId: aaaaaaa, commitId: bbbbbbb}
  want: push git-codecommit.us-east-2.amazonaws.com/v1/repos/shop refs/heads/main@aaaaaaa..bbbbbbb
- name: a deletion
  payload: {<<: *push, detail: {<<: *detail, event: referenceDeleted}}
  want: push git-codecommit.us-east-2.amazonaws.com/v1/repos/shop refs/heads/main@aaaaaaa..
- name: a pull request
  payload:
    <<: *push
    detail-type: CodeCommit Pull Request State Change
    detail: {event: pullRequestCreated, repositoryNames: [Shop], pullRequestId: "7", sourceCommit: ccccccc}
  want: pull_request git-codecommit.us-east-2.amazonaws.com/v1/repos/shop pr=7:pullRequestCreated@ccccccc
- {name: a comment, payload: {<<: *push, detail-type: CodeCommit Comment on Commit}, want: ignored other}
