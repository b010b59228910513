MODULE   := oslens.invalid/oslens.git
MODULES  := core infrastructure adapters apps apps/examples tests
PACKAGES := $(MODULES:%=./%/...)
GOLANGCI := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
BUILD    := CGO_ENABLED=0 go build -trimpath -ldflags='-s -w'

# The race detector needs a C compiler; without one the tests run without it.
RACE := $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v "$$(go env CC)" >/dev/null && echo -race)

.PHONY: build test lint cross tidy interop interop-view

build:
	$(BUILD) -o bin/ ./apps/oslens

test:
	go test $(RACE) -count=1 work

lint:
	go vet work
	$(GOLANGCI) run $(PACKAGES)

# Checks against software that we do not control. They need Node, and Chromium on PATH.
interop: interop-view

interop-view: build tests/interop/node_modules
	cd tests/interop && npm run check && npm run test:view

tests/interop/node_modules: tests/interop/package-lock.json
	cd tests/interop && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

cross:
	for platform in linux/arm64 darwin/arm64 windows/amd64; do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) -o /dev/null ./apps/oslens || exit; \
	done

# "go mod tidy" ignores go.work, so each module borrows its replaces for the occasion.
tidy:
	for module in $(MODULES); do ( \
		cd $$module && \
		go mod edit $(foreach m,core infrastructure adapters apps,-replace=$(MODULE)/$(m)=$(CURDIR)/$(m)) && \
		GOWORK=off go mod tidy; status=$$?; \
		go mod edit $(foreach m,core infrastructure adapters apps,-dropreplace=$(MODULE)/$(m)); exit $$status \
	) || exit; done
