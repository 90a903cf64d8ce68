- name: every field
  payload: {repository: "git@git.example.com:acme/deploy.git", ref: refs/heads/dev, commit: ABCDEF1, defaultBranch: main, files: [a]}
  want: push git.example.com/acme/deploy refs/heads/dev@..abcdef1 default=main files=a
- name: an empty list of files is no list
  payload: {repository: "https://git.example.com/acme/deploy", ref: main, files: []}
  want: push git.example.com/acme/deploy main
- {name: an OCI tag, payload: {repository: "oci://registry.example.com/web", ref: 1.0.0, commit: abcdef1}, want: artifact registry.example.com/web refs/tags/1.0.0}
- name: a missing ref
  payload: {repository: "https://git.example.com/acme/deploy"}
  want: 'error: cannot use this generic payload: it needs the strings "repository" (a URL) and "ref"'
- name: zeros are no commit
  payload: {repository: "https://git.example.com/acme/deploy", ref: main, commit: "0000000000000000000000000000000000000000"}
  want: push git.example.com/acme/deploy main
- name: a commit that is no hash
  payload: {repository: "https://git.example.com/acme/deploy", ref: main, commit: HEAD}
  want: 'error: cannot use this generic payload: "commit" must be a hash of 7 to 64 hexadecimal digits'
- name: a commit that is a number
  payload: {repository: "https://git.example.com/acme/deploy", ref: main, commit: 1234567}
  want: 'error: cannot use this generic payload: "commit" must be a string'
