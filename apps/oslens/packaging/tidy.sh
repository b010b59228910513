#!/usr/bin/env bash
# Tidies every module's go.mod and go.sum or, given "check", fails if that would change them.
. "$(dirname "$0")/common.sh"

# "go mod tidy" ignores go.work, so it works on a copy of go.mod that has the workspace's replaces.
replaces=() drops=()
for sibling in "${published[@]}"; do
	replaces+=("-replace=$repository/$sibling@v$version=$PWD/$sibling")
	drops+=("-dropreplace=$repository/$sibling@v$version")
done

export GOWORK=off
untidy=()
for module in "${modules[@]}"; do
	rm -f "$scratch"/go.*
	cp "$module"/go.* "$scratch"
	go mod edit "${replaces[@]}" "$scratch/go.mod"
	go -C "$module" mod tidy -modfile="$scratch/go.mod"
	go mod edit "${drops[@]}" "$scratch/go.mod"

	for file in go.mod go.sum; do
		if [ "${1:-}" = check ]; then
			diff -uN "$module/$file" "$scratch/$file" || untidy+=("$module/$file")
		else
			cp "$scratch/$file" "$module"
		fi
	done
done
[ ${#untidy[@]} = 0 ] || fail "not tidy: ${untidy[*]}; run \"make tidy\""
