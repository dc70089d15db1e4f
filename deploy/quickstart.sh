#!/usr/bin/env bash
# Installs what is missing, builds Perfboard and starts its server.
# Arguments go to `perfboard serve`: ./deploy/quickstart.sh --listen 127.0.0.1:8080
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# shellcheck source=deploy/setup.sh
source "$root/deploy/setup.sh"

install_missing "${BUILD_PACKAGES[@]}"
check_node
say "Building Perfboard in $root/build"
build_preset "$root" default >&2
offer_perf_access /proc/sys/kernel
exec "$root/build/perfboard" serve "$@"
