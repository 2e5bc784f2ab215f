VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
FUZZTIME ?= 10m

LINT_VERSION := v2.15.0
LINT_DIR     := $(shell go env GOCACHE)-golangci-lint-$(LINT_VERSION)

.PHONY: build test lint generate api bench bench-runtime screenshot fuzz dist eval-local

# bin/aicl
build:
	CGO_ENABLED=0 go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/aicl

test:
	go test ./...

# gofmt, go vet and golangci-lint. ANTLR's output ends each rule with a dead goto,
# so unreachable code is left to golangci-lint, which skips generated files.
lint: $(LINT_DIR)/golangci-lint
	@unformatted=$$(gofmt -l $$(go list -f '{{.Dir}}' ./...)); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	go vet -unreachable=false ./...
	'$(LINT_DIR)/golangci-lint' run --allow-parallel-runners

$(LINT_DIR)/golangci-lint:
	GOBIN='$(LINT_DIR)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# parser/ from grammar/. Only this needs Java.
generate:
	grammar/generate.sh

# The record of exported names, commands and flags in api/.
api:
	go run ./internal/tools/api >api/packages.txt
	go test ./cmd/aicl -run TestCommandsAreRecorded -record

# The tables on reading and checking in docs/figures.md.
bench:
	go run ./internal/tools/bench

# The tables of docs/figures.md from the store on.
bench-runtime:
	go test -p 1 -run '^$$' -bench . -benchtime 1x -timeout 30m ./coop/... ./internal/view ./cmd/aicl

# docs/view.png, from the page that the browser test opens. It needs Chromium.
screenshot:
	mkdir -p .cache/screenshots
	AICL_REQUIRE_BROWSER=1 AICL_SCREENSHOTS='$(CURDIR)/.cache/screenshots' go test -count=1 -run TestPageSaysWhyNothingMoves ./internal/view
	cp .cache/screenshots/light.png docs/view.png

# Each fuzz target for FUZZTIME; FUZZ is a pattern that picks some.
fuzz:
	scripts/fuzz.sh '$(FUZZTIME)' '$(FUZZ)'

# Archives and checksums in dist/; TARGETS, such as linux/amd64, picks some.
dist:
	go run ./internal/tools/dist $(VERSION) $(TARGETS)

# Both evaluations on a small local model; see docs/models.md.
eval-local:
	scripts/eval-local.sh
