GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# On Linux the C library and SQLite are linked in, so the binary needs nothing of the machine that runs it.
STATIC_Linux = -extldflags -static

.PHONY: build dist demo test race soak fuzz bench lint generate check-generated

build:
	go build -trimpath -o tpuboard .

dist:
	CGO_ENABLED=1 go build -trimpath -tags netgo,osusergo,timetzdata,sqlite_omit_load_extension \
		-ldflags '-s -w $(STATIC_$(shell uname -s))' -o dist/tpuboard .

demo:
	go run . demo

test:
	go test ./...

# The end-to-end tests in which polls, actions, rules, messages and streams overlap. All of e2e would take too long,
# and a test that starts the binary runs it without the detector.
RACE_E2E = Guarantee1APage|Guarantee[46]|Guarantee3Stale|ABulkActionSurvives|ARateLimitIsWaitedOut|RulesThroughJSON|ReleasedRulesGoOn
RACE_E2E := $(RACE_E2E)|AStormIsOneMessage|AMessageIsSigned|StreamsShareNoRow|Guarantee7Protection|MetricsCountChips|FailedAttemptsAreRateLimited

# TestLimits reads huge scripts on one goroutine, which is slow under the detector and cannot race.
race:
	go test -race -short -skip='^TestLimits$$' $$(go list ./... | grep -v '/e2e$$')
	go test -race -short ./e2e -run='$(RACE_E2E)'

soak: fuzz
	go test ./e2e -v -count=1 -timeout=30m -run='^TestSoak' -soak

fuzz:
	go test ./internal/gcloud -run='^$$' -fuzz=FuzzRead -fuzztime=30s
	for target in fleet:Name query:Filter jsonscan:Page text:Duration text:Time; do \
		go test ./internal/$${target%:*} -run='^$$' -fuzz=Fuzz$${target#*:} -fuzztime=15s || exit 1; done

bench:
	go test ./e2e -tags=bench -v -count=1 -timeout=30m -run='^TestBenchmark'

lint:
	$(GOLANGCI_LINT) run ./...

generate:
	go tool templ generate
	go test ./store -run=TestANewFileIsWhatTheMigrationsMake -update

check-generated:
	go tool templ generate -check
	go mod tidy -diff
