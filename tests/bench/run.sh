#!/usr/bin/env bash
# Installs what is missing, builds, and runs the benchmarks: see docs/performance.md.
set -euo pipefail

root=$(realpath "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../..")
# shellcheck source=deploy/setup.sh
source "$root/deploy/setup.sh"

cd "$root"
install_test_packages >&2
build_preset "$root" test >&2
PERFBOARD=$root/build-test/perfboard exec node tests/bench/bench.mjs "$@"
