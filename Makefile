GOLANGCI_LINT ?= golangci-lint

.PHONY: chaos fuzz bench bench-judge bench-scale build image dist push test test-dist test-meshes test-istio test-newest lint generate demo demo-consul

# Builds the controller and the CLI into bin/.
build:
	go build -o bin/ ./cmd/...
	ln -sf serin bin/kubectl-serin
	ln -sf serin bin/kubectl_complete-serin

# Builds the controller's image with ko, which needs no Docker daemon, and pushes it to IMAGE:VERSION.
VERSION ?= 0.1.0
image:
	@test -n "$(IMAGE)" || { echo "Name the repository: make image IMAGE=registry.example.com/serin" >&2; exit 2; }
	KO_DOCKER_REPO=$(IMAGE) VERSION=$(VERSION) ko build --bare --tags $(VERSION) $(KO_FLAGS) ./cmd/serin-controller

# Builds a release into dist/, without Docker. docs/install.md lists the settings.
dist:
	VERSION=$(VERSION) hack/dist/build.sh

# Pushes the images in dist/ to IMAGE, IMAGE-loadtester and IMAGE-cli.
push:
	VERSION=$(VERSION) hack/dist/push.sh

# Builds the last commit's release in a clone, for this platform alone, and installs it as the README says.
# The clone's path is always the same, because Go's cache goes by it.
test-dist:
	tools=$$(hack/dist/tools.sh) && PATH="$$tools/bin:$$PATH" && actionlint && shellcheck hack/dist/*.sh hack/dist/quick/go
	rm -rf bin/clone
	git clone --quiet --depth 1 "file://$(CURDIR)" bin/clone
	PATH="$(CURDIR)/hack/dist/quick:$$PATH" $(MAKE) -C bin/clone dist IMAGE=registry.example.com/serin VERSION=$(VERSION) PLATFORMS=linux/$$(go env GOARCH)
	go test -count 1 ./test/dist -checkout "$(CURDIR)/bin/clone" -version $(VERSION)

# The compiler, the tests and the lab's programs trade memory for time.
test test-meshes: export GOGC = 300

# Few packages at a time, because many start a control plane of their own. The chaos test gets the machine
# to itself, and Consul's stories run while the end-to-end tests begin with those that run one by one.
# The state machine's tests only compute, so they take the CPU time that those stories leave.
# The timeout allows for a first run without conda, which builds Kubernetes from source.
test:
	go test -vet off -p 3 -timeout 40m $$(go list ./... | grep -vE '/(test/(chaos|consul|e2e)|internal/release)$$')
	go test -timeout 40m ./test/chaos
	nice -n 19 go test -timeout 40m ./internal/release & laws=$$!; \
		go test -p 2 -timeout 40m ./test/consul ./test/e2e; stories=$$?; wait $$laws && exit $$stories

# Releases through real proxies and beside real neighbours, one lab at a time. The first run builds them.
test-meshes:
	go -C test/meshes test -p 1 -timeout 40m -count 1 ./...

test-istio:
	go -C test/meshes test -timeout 40m -count 1 ./istio

# Tests the hold on the newest Kubernetes, which evaluates policies differently from the lab's usual one. The first run builds it.
test-newest:
	CGO_ENABLED=0 go -C lab/modules/kubernetes build -o "$(CURDIR)/bin/newest/" \
		-ldflags "-s -w -X k8s.io/component-base/version.gitVersion=$$(go -C lab/modules/kubernetes list -m -f '{{.Version}}' k8s.io/kubernetes)" \
		k8s.io/kubernetes/cmd/kube-apiserver
	SERIN_LAB_BIN="$(CURDIR)/bin/newest" go test -count 1 ./charts -run ThePolicyAndTheWebhook

# The linter's cache holds absolute paths, so one that is shared reports findings in other checkouts' files.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	go -C test/meshes vet ./...
	cd test/meshes && $(GOLANGCI_LINT) run ./...
	go -C lab/xdsbridge vet ./...
	cd lab/xdsbridge && $(GOLANGCI_LINT) run ./...

generate:
	hack/generate.sh

# Releases a good and a bad version on a local cluster. KEEP=1 leaves the cluster up afterwards.
# Built first, as `go run` would not pass a SIGTERM on.
demo:
	@echo "Building the demo. A first build takes a few minutes."
	@go build -o bin/ ./lab/demo
	@exec bin/demo $(if $(filter-out 0,$(KEEP)),-keep)

# Takes a good and a bad version through two datacenters with federated Consul servers, then fails one over.
demo-consul:
	@echo "Building the demo. A first build takes a few minutes."
	@go build -o bin/ ./lab/demo-consul
	@exec bin/demo-consul

# 500 faults under traffic. SEED=n chooses others.
chaos:
	go test -v -count 1 -timeout 90m ./test/chaos -faults 500 -seed $(or $(SEED),1)

bench: bench-judge bench-scale

# The tables of docs/releases/comparison.md, and further ones. JUDGE_ARGS="-table goals" prints the first alone.
bench-judge:
	go run ./test/judge $(JUDGE_ARGS)

# A thousand Canaries on a real control plane. ARGS=-help lists the sizes that can be changed.
bench-scale:
	@go build -o bin/ ./test/scale
	@exec bin/scale $(ARGS)

# Uncapped, shrinking the first new input takes all of the time.
fuzz:
	for package in cli/lint analysis/metric outbound; do go test ./internal/$$package -run '^$$' -fuzz . -fuzzminimizetime 10x -fuzztime $(or $(FUZZTIME),1m) || exit; done
