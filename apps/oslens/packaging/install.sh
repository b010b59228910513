#!/usr/bin/env bash
# Installs the binary and its completions under $DESTDIR$PREFIX or, given "uninstall", removes them.
. "$(dirname "$0")/common.sh"

PREFIX=${PREFIX-/usr/local}
# Not every shell expands the tilde in "make install PREFIX=~/.local".
root=${DESTDIR:-}${PREFIX/#\~/${HOME:-}}

# Each is MODE:SOURCE:DESTINATION.
files=(
	755:native/oslens:bin/oslens
	644:completions/oslens.bash:share/bash-completion/completions/oslens
	644:completions/oslens.zsh:share/zsh/site-functions/_oslens
	644:completions/oslens.fish:share/fish/vendor_completions.d/oslens.fish
)

if [ "${1:-}" = uninstall ]; then
	for file in "${files[@]}"; do rm -fv "$root/${file##*:}"; done
	exit
fi

build_native
umask 022
for file in "${files[@]}"; do
	IFS=: read -r mode source destination <<<"$file"
	mkdir -p "$root/${destination%/*}"
	install -m "$mode" "$scratch/$source" "$root/$destination"
done
echo "Installed $root/bin/oslens"
