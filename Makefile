GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build demo test lint generate check-generated

build:
	go build -trimpath -o tpuboard .

demo:
	go run . demo

test:
	go test ./...

lint:
	$(GOLANGCI_LINT) run ./...

generate:
	go tool templ generate

check-generated:
	go tool templ generate -check
	go mod tidy -diff
