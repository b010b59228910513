#!/usr/bin/env bash
# Sets $VERSION everywhere, commits that, and tags every module. It pushes nothing.
. "$(dirname "$0")/common.sh"

VERSION=${VERSION:-}
new=${VERSION#v}
number='(0|[1-9][0-9]*)'
label="($number|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
[[ $new =~ ^$number\.$number\.$number(-$label(\.$label)*)?$ ]] || fail "VERSION is \"$VERSION\"; it must be like 0.2.0 or 0.2.0-rc.1"
[[ $new == [01].* ]] || fail "VERSION is $VERSION, but from 2.0.0 on Go wants the major version in every module path"
[ -z "$(git status --porcelain)" ] || fail "the working tree has changes; commit or stash them first"
git var GIT_COMMITTER_IDENT >/dev/null

tags=("v$new")
for module in "${published[@]}" apps/examples; do tags+=("$module/v$new"); done
taken=$(git tag --list "${tags[@]}")
[ -z "$taken" ] || fail "v$new is already released: ${taken//$'\n'/ }"

# rewrite FILE SED-SCRIPT, because "sed -i" differs between GNU and BSD.
rewrite() {
	sed -E "$2" "$1" >"$scratch/rewritten"
	cat "$scratch/rewritten" >"$1"
}

rewrite apps/oslens/main.go "s/^var version = .*/var version = \"$new\"/"
for file in go.work "${modules[@]/%//go.mod}"; do
	rewrite "$file" "s#($repository/[a-z]+) v[^ ]+#\\1 v$new#"
done

if ! build_native; then
	git checkout --quiet -- .
	fail "oslens does not build, so nothing was released"
fi
[ -z "$(git status --porcelain)" ] || git commit --quiet --all --message "Release v$new"
for tag in "${tags[@]}"; do git tag --annotate --message "oslens v$new" "$tag"; done

echo "Tagged. To publish: git push --atomic origin HEAD ${tags[*]}"
