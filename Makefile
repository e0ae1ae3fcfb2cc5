VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
FUZZTIME ?= 1m

.PHONY: build test race lint e2e bench soak fuzz dist

build:
	$(BUILD) -o bin/tagprobe ./cmd/tagprobe

# Needs Go alone.
test:
	go test $(TESTFLAGS) ./...

race:
	CGO_ENABLED=1 go test -race ./...

# Under -trimpath, a shared cache gives findings with the paths of another checkout.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint:
	go vet ./...
	go vet -C test/e2e -tags bench ./...
	golangci-lint run
	cd test/e2e && golangci-lint run

# Needs the programs that .ci/install installs. A test skips if it lacks one.
e2e:
	go test -C test/e2e -count=1 -p 1 -timeout 15m $(TESTFLAGS) ./...

bench:
	go test -C test/e2e/bench -tags bench -timeout 30m $(BENCHFLAGS)

soak:
	TAGPROBE_SOAK=10m go test -C test/e2e/soak -v -timeout 20m

fuzz:
	set -e; grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ target; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s; \
	done

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=tagprobe_$(VERSION)_$${os}_$$arch; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/$$name/tagprobe ./cmd/tagprobe; \
		cp LICENSE README.md dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 *.tar.gz >checksums.txt
