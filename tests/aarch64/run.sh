#!/usr/bin/env bash
# Installs what is missing, cross-builds Perfboard, and checks it under QEMU. See --help.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
root=$(dirname "$(dirname "$here")")
# shellcheck source=deploy/setup.sh
source "$root/deploy/setup.sh"
# shellcheck source=tests/aarch64/sysroot.sh
source "$here/sysroot.sh"

CROSS_PACKAGES=(
  g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ libc6-dev-arm64-cross ccache:ccache cpio:cpio
  qemu-system-arm:qemu-system-aarch64
)

prepare() {
  local libraries

  install_missing "${BUILD_PACKAGES[@]}" "${CROSS_PACKAGES[@]}"
  check_node
  mapfile -t libraries < <(printf '%s\n' "${BUILD_PACKAGES[@]}" | grep -e '-dev$')
  mkdir -p "$cache"
  (
    flock 9
    provide_sysroot "${libraries[@]}" libcmocka-dev busybox-static sqlite3
  ) 9>"$cache/lock"
}

# The arguments are targets.
cross_build() {
  cmake -S "$root" -B "$root/build-aarch64" -G Ninja --log-level=WARNING \
    --toolchain "$here/toolchain.cmake" -DCMAKE_SYSROOT="$sysroot" -DPERFBOARD_WERROR=ON \
    -DPERFBOARD_TESTS=ON -DCMAKE_C_COMPILER_LAUNCHER=ccache -Wno-dev --no-warn-unused-cli >/dev/null
  cmake --build "$root/build-aarch64" --parallel "$(nproc)" --target "$@" -- --quiet >&2
}

[[ ${1:-} == -h || ${1:-} == --help ]] && exec "$here/guest.sh" --help
prepare
cross_build perfboard
(($# == 0)) || exec "$here/guest.sh" "$@"

# The guest only records. Its runs are read with this machine's own build.
build_preset "$root" test
PERFBOARD=$root/build-test/perfboard exec node "$here/checks.mjs"
