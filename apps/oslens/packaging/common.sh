# Sourced by the scripts in this folder, which then run from the top of the repository.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../../.."

packaging=apps/oslens/packaging
repository=oslens.invalid/oslens.git
published=(core infrastructure adapters apps) # the modules that others require
modules=("${published[@]}" apps/examples tests)
version=$(sed -n 's/^var version = "\(.*\)"$/\1/p' apps/oslens/main.go)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
	echo "$*" >&2
	exit 1
}

# build OS/ARCH DIR
build() {
	GOOS=${1%/*} GOARCH=${1#*/} CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o "$2/" ./apps/oslens
}

# Leaves this machine's binary in $scratch/native, and its completions in $scratch/completions.
build_native() {
	build "$(go env GOHOSTOS)/$(go env GOHOSTARCH)" "$scratch/native"
	mkdir "$scratch/completions"
	for shell in bash zsh fish; do
		"$scratch/native/oslens" completion $shell >"$scratch/completions/oslens.$shell"
	done
}
