- name: a push
  payload: &push
    source: aws.ecr
    detail-type: ECR Image Action
    account: "123456789012"
    region: us-east-2
    detail: &detail {action-type: PUSH, result: SUCCESS, repository-name: helm/api, image-tag: 2.0.1}
  want: &want artifact 123456789012.dkr.ecr.us-east-2.amazonaws.com/helm/api refs/tags/2.0.1
- {name: a deletion, payload: {<<: *push, detail: {<<: *detail, action-type: DELETE}}, want: *want}
- {name: in China, payload: {<<: *push, region: cn-north-1}, want: artifact 123456789012.dkr.ecr.cn-north-1.amazonaws.com.cn/helm/api refs/tags/2.0.1}
- {name: a failure, payload: {<<: *push, detail: {<<: *detail, result: FAILURE}}, want: ignored artifact}
- {name: a scan, payload: {<<: *push, detail-type: ECR Image Scan}, want: ignored other}
