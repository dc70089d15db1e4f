#!/usr/bin/env bash
# Installs what is missing, builds Perfboard, and makes a .deb, an .rpm and a tarball.
# Arguments go to cpack: ./deploy/package.sh -G DEB
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# shellcheck source=deploy/setup.sh
source "$root/deploy/setup.sh"

umask 022
install_missing "${BUILD_PACKAGES[@]}" "${PACKAGING_PACKAGES[@]}"
check_node
build_preset "$root" default >&2
cd "$root/build"
rm -rf packages
cpack "$@" >&2
rm -rf packages/_CPack_Packages
ls "$PWD"/packages/*
