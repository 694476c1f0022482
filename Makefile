GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# On Linux the C library and SQLite are linked in, so the binary needs nothing of the machine that runs it.
STATIC_Linux = -extldflags -static

.PHONY: build dist demo test soak fuzz bench lint generate check-generated

build:
	go build -trimpath -o tpuboard .

dist:
	CGO_ENABLED=1 go build -trimpath -tags netgo,osusergo,timetzdata,sqlite_omit_load_extension \
		-ldflags '-s -w $(STATIC_$(shell uname -s))' -o dist/tpuboard .

demo:
	go run . demo

test:
	go test ./...

soak: fuzz
	go test ./e2e -v -count=1 -timeout=30m -run='^TestSoak' -soak

fuzz:
	go test ./internal/gcloud -run='^$$' -fuzz=FuzzRead -fuzztime=30s
	for target in fleet:Name query:Filter text:Duration text:Time; do \
		go test ./internal/$${target%:*} -run='^$$' -fuzz=Fuzz$${target#*:} -fuzztime=15s || exit 1; done

bench:
	go test ./e2e -tags=bench -v -count=1 -timeout=30m -run='^TestBenchmark$$'

lint:
	$(GOLANGCI_LINT) run ./...

generate:
	go tool templ generate

check-generated:
	go tool templ generate -check
	go mod tidy -diff
