#!/usr/bin/env bash
# Writes the files that are made from the chart, the alerts and the Lua sources.
# Usage: deploy/generate.sh [OUTPUT_ROOT]
set -euo pipefail
cd "$(dirname "$0")/.."
out=${1:-.}/deploy
chart=${1:-.}/charts/refnudge
mkdir -p "$out"/kustomize/{base,alb} "$out/argocd-health" "$chart"

heading() { echo "# Made by \`make generate\` from $1; edit that instead."; }

render() {
  helm template refnudge charts/refnudge --namespace argocd --kube-version 1.30.0 "$@" |
    grep -vE '^$|^# Source:|helm.sh/chart:|app.kubernetes.io/managed-by:'
}

health_checks() {
  local script
  for script in deploy/argocd-health/{Service,route.openshift.io_Route,argoproj.io_Application}.lua; do
    echo "resource.customizations.health.$(basename "$script" .lua): |"
    indent <"$script"
  done
}

indent() { sed 's/^./  &/'; }

# A chart can read no file outside itself.
{
  heading deploy/monitoring/alerts.yaml
  grep -v '^#' deploy/monitoring/alerts.yaml
} >"$chart/alerts.yaml"

{
  heading charts/refnudge
  render
} >"$out/kustomize/base/refnudge.yaml"

{
  heading examples/values/alb.yaml
  render --values examples/values/alb.yaml --show-only templates/ingress.yaml
} >"$out/kustomize/alb/ingress.yaml"

{
  heading "the Lua beside it"
  printf '%s\n' 'apiVersion: v1' 'kind: ConfigMap' 'metadata:' '  name: argocd-cm' 'data:'
  health_checks | indent
} >"$out/argocd-health/argocd-cm.yaml"

{
  heading "the Lua beside it"
  printf '%s\n' 'configs:' '  cm:'
  health_checks | indent | indent
} >"$out/argocd-health/values.yaml"
