#!/usr/bin/env bash
# Builds and installs Perfboard from a git URL, deletes the clone, and profiles a program with what
# is left. It takes a whole build, so CI leaves it out. The URL's default is this checkout's.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
url=${1:-file://$root}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

git clone --quiet --depth 1 "$url" "$work/clone"
# shellcheck source=deploy/setup.sh
source "$work/clone/deploy/setup.sh"
install_missing "${BUILD_PACKAGES[@]}"
build_preset "$work/clone" default >/dev/null
cmake --install "$work/clone/build" --prefix "$work/prefix" >/dev/null
rm -rf "$work/clone"

cd /
PERFBOARD=$work/prefix/bin/perfboard node "$root/tests/e2e/main_job.test.mjs"
