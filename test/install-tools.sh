#!/usr/bin/env bash
# Installs into .tools/ each named program that is not there or on the PATH already.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
mkdir -p "$tools/bin"
export PATH=$PATH:$tools/bin

have() { command -v "$1" >/dev/null; }

# from_conda "PROGRAM..." PACKAGE...
from_conda() {
  have micromamba || return 1
  local programs=$1 prefix=$tools/conda/${1%% *} program
  shift
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null || return 1
  for program in $programs; do ln -sf "$prefix/bin/$program" "$tools/bin/"; done
}

from_go() { GOBIN=$tools/bin go install "$1"; }

from_envtest() {
  from_go sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 || return 1
  local assets
  assets=$(setup-envtest use --bin-dir "$tools/envtest" --print path) || return 1
  ln -sf "$assets"/{kube-apiserver,etcd,kubectl} "$tools/bin/"
}

# from_debian PROGRAM PACKAGE PATH_IN_PACKAGE unpacks a package, and those it needs
# that are missing, without installing them. That needs no root.
from_debian() {
  have apt-get || return 1
  local root=$tools/debian deb
  local apt=(apt-get -qq -o "Dir::State::Lists=$root/lists" -o "Dir::Cache=$root/cache"
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$root"/{lists,cache/archives}/partial
  "${apt[@]}" update || return 1
  "${apt[@]}" install --download-only --reinstall --no-install-recommends --yes "$2" || return 1
  for deb in "$root"/cache/archives/*.deb; do dpkg-deb --extract "$deb" "$root" && rm "$deb"; done
  local arch=$(uname -m)-linux-gnu
  printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' \
    "$root/usr/lib/$arch:$root/lib/$arch:$root/usr/lib/$arch/pulseaudio" "$root/$3" >"$tools/bin/$1"
  chmod +x "$tools/bin/$1"
}

install() {
  case $1 in
    kube-apiserver | kubectl) from_conda "kube-apiserver etcd kubectl" kubernetes-server kubernetes-client etcd || from_envtest ;;
    helm) from_conda helm kubernetes-helm || from_go helm.sh/helm/v4/cmd/helm@v4.2.0 ;;
    actionlint) from_conda actionlint actionlint || from_go github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 ;;
    golangci-lint) from_conda golangci-lint golangci-lint=2.12 || from_go github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 ;;
    argocd) from_conda argocd argocd-cli=3.4.3 ;;
    gitea | redis-server) from_conda "$1" "$1" ;;
    haproxy) from_debian haproxy haproxy usr/sbin/haproxy ;;
    docker-registry) from_debian docker-registry docker-registry usr/bin/docker-registry ;;
    chromium) from_debian chromium chromium usr/lib/chromium/chromium ;;
    promtool) from_debian promtool promtool usr/bin/promtool 2>/dev/null || from_debian promtool prometheus usr/bin/promtool ;;
    *) return 1 ;;
  esac
}

for program in "$@"; do
  case $program in
    kube-apiserver) [[ -n ${KUBEBUILDER_ASSETS:-} || -x $tools/bin/$program ]] && continue ;;
    argocd) [[ -n ${ARGOCD_BIN:-} || -x $tools/bin/$program ]] && continue ;;
    kubectl) [[ -x ${KUBEBUILDER_ASSETS:-}/kubectl ]] && ln -sf "$KUBEBUILDER_ASSETS/kubectl" "$tools/bin/"; have kubectl && continue ;;
    *) have "$program" && continue ;;
  esac
  echo "installing $program into .tools/" >&2
  install "$program" || {
    echo "cannot install $program: put it on the PATH, or install micromamba" >&2
    exit 1
  }
done
