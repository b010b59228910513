MODULE   := oslens.invalid/oslens.git
MODULES  := core infrastructure adapters apps apps/examples tests
PACKAGES := $(MODULES:%=./%/...)
GOLANGCI := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
BUILD    := CGO_ENABLED=0 go build -trimpath -ldflags='-s -w'

# The race detector needs a C compiler; without one the tests run without it.
RACE := $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v "$$(go env CC)" >/dev/null && echo -race)

.PHONY: build test lint cross tidy

build:
	$(BUILD) -o bin/ ./apps/oslens

test:
	go test $(RACE) -count=1 work

lint:
	go vet work
	$(GOLANGCI) run $(PACKAGES)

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
