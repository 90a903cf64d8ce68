.DEFAULT_GOAL := help
SHELL := bash
.SHELLFLAGS := -euo pipefail -c

VERSION ?= $(shell sed -n 's/^appVersion: //p' charts/refnudge/Chart.yaml)
IMAGE ?= localhost/refnudge
PLATFORM ?= linux/$(shell go env GOARCH)
BUILDER ?= $(firstword $(shell command -v docker podman buildah))
BINARY ?= bin/refnudge

export PATH := $(PATH):$(CURDIR)/.tools/bin
tools := test/install-tools.sh

.PHONY: help build demo test test-argocd fuzz lint bench soak generate image dist clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build a static bin/refnudge
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o $(BINARY) ./cmd/refnudge

demo: ## Send a push through refnudge to a throwaway kube-apiserver
	@$(tools) kube-apiserver
	@go run ./test/demo

test: ## Run every test, with the race detector and real servers
	@$(tools) kube-apiserver kubectl helm gitea docker-registry actionlint haproxy promtool chromium argocd redis-server
	go test -race -count 1 -parallel 4 -tags e2e -timeout 30m ./...

test-argocd: ## Run the long trials under the real Argo CD, or those that match RUN
	@$(tools) kube-apiserver helm argocd redis-server
	go test -v -count 1 -parallel 16 -tags argocd -timeout 60m -run '$(RUN)' ./test/argocd

fuzz: ## Fuzz each decoder for FUZZTIME (10s)
	for target in $$(go test -list '^Fuzz' ./internal/scm | grep ^Fuzz); do \
	  go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(or $(FUZZTIME),10s) ./internal/scm; \
	done

# Cached findings hold absolute paths, so a second or moved checkout needs its own cache.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache$(CURDIR)
lint: ## Run golangci-lint, go build and go vet
	@$(tools) golangci-lint
	golangci-lint run
	go build ./...
	go vet -tags e2e,argocd ./...

bench: ## Measure the binary beside Argo CD; BENCH=compare, deploy, standin, wide or features for one part
	@$(tools) kube-apiserver argocd redis-server
	for part in $(or $(BENCH),compare deploy); do go run ./test/bench $$part; done

soak: ## Watch memory and goroutines through ten minutes of load
	@$(MAKE) --no-print-directory bench BENCH=soak

generate: ## Remake the Kustomize files and Argo CD health checks in deploy/
	@$(tools) helm
	deploy/generate.sh

# Buildah 1.28 would otherwise take the target's platform for BUILDPLATFORM.
image: ## Build IMAGE:VERSION for PLATFORM with docker, podman or buildah
	$(or $(BUILDER),$(error install docker, podman or buildah)) build $(BUILD_FLAGS) \
	  --platform $(PLATFORM) --build-arg BUILDPLATFORM=linux/$(shell go env GOHOSTARCH) \
	  --build-arg VERSION=$(VERSION) --tag $(IMAGE):$(VERSION) .

dist: ## Write archives, the chart for IMAGE and their checksums to dist/
	@$(tools) helm
	rm -rf dist
	for target in $(or $(TARGETS),linux_amd64 linux_arm64 darwin_amd64 darwin_arm64); do \
	  name=refnudge_$(VERSION)_$$target; \
	  $(MAKE) --no-print-directory build GOOS=$${target%_*} GOARCH=$${target#*_} BINARY=dist/$$name/refnudge; \
	  cp LICENSE README.md dist/$$name; \
	  tar -C dist/$$name -czf dist/$$name.tar.gz refnudge LICENSE README.md; \
	  rm -r dist/$$name; \
	done
	cp -R charts/refnudge dist/chart
	sed 's|^  repository: .*|  repository: $(IMAGE)|' charts/refnudge/values.yaml >dist/chart/values.yaml
	helm package dist/chart --version $(VERSION) --app-version $(VERSION) --destination dist
	rm -r dist/chart
	cd dist && shasum -a 256 *.tar.gz *.tgz >checksums.txt

clean: ## Remove what was built and installed
	rm -rf bin dist .tools
