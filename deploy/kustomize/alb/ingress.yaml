# Made by `make generate` from examples/values/alb.yaml; edit that instead.
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: refnudge
  namespace: "argocd"
  labels:
    app.kubernetes.io/instance: refnudge
    app.kubernetes.io/name: refnudge
    app.kubernetes.io/version: 0.2.0
  annotations:
    alb.ingress.kubernetes.io/listen-ports: '[{"HTTPS":443}]'
    alb.ingress.kubernetes.io/scheme: internet-facing
    alb.ingress.kubernetes.io/target-group-attributes: deregistration_delay.timeout_seconds=30
    alb.ingress.kubernetes.io/target-type: ip
spec:
  ingressClassName: "alb"
  rules:
    - http:
        paths:
          - path: "/api/webhook"
            pathType: Prefix
            backend:
              service:
                name: refnudge
                port:
                  number: 7000
      host: "hook.example.com"
