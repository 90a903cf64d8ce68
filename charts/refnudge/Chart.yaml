apiVersion: v2
name: refnudge
description: A webhook receiver that refreshes the Argo CD objects that a push affects
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
keywords: [argocd, applicationset, gitops, webhook]
