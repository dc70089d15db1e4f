# shellcheck shell=bash
# Debian's arm64 libraries and kernels, unpacked into a cache. apt gets state folders of its own, so
# the machine's packages and architectures stay as they are.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/perfboard-aarch64
sysroot=$cache/sysroot

# By page size in KB. Debian has no kernel with 64 KB pages, so that one is built from its source.
declare -A KERNEL_PACKAGES=([4]=linux-image-cloud-arm64 [16]=linux-image-arm64-16k [64]=linux-source)

# Runs apt-get or apt-cache.
private_apt() {
  "$1" -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o APT::Sandbox::User="$(id -un)" \
    -o Dir::State="$cache/apt" -o Dir::State::status="$cache/apt/status" -o Dir::Cache="$cache/apt" \
    -o Dir::Etc::SourceList="$cache/apt/sources.list" -o Dir::Etc::SourceParts=- "${@:2}"
}

update_private_apt() {
  local release mirror

  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # a field of apt's
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [[ -n $mirror ]] || fail "This needs Debian, with its package lists: run \`apt-get update\`."
  mkdir -p "$cache"/apt/{lists,archives}/partial
  : >"$cache/apt/status"
  printf 'deb [arch=arm64] %s %s main\n' "$mirror" "$release" "$mirror" "$release-backports" \
    >"$cache/apt/sources.list"
  private_apt apt-get update
}

# An absolute link would lead to this machine's own libraries.
keep_links_inside() {
  local link

  find "$sysroot" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$sysroot$(readlink "$link")" "$link"
  done
}

# The argument is a list of packages. It is kept, so that a new dependency is noticed.
provide_sysroot() {
  local list=$cache/sysroot.packages file

  [[ -f $list ]] && ! printf '%s\n' "$@" | grep -qvxFf "$list" && return 0
  say "Fetching arm64 packages into $sysroot"
  update_private_apt
  private_apt apt-get install --download-only --no-install-recommends --yes "$@" >&2
  for file in "$cache"/apt/archives/*.deb; do
    dpkg-deb --extract "$file" "$sysroot"
    rm "$file"
  done
  keep_links_inside
  printf '%s\n' "$@" >>"$list"
}

# The arguments are the package of the source, and the image to make.
build_kernel() (
  local config

  config=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/kernel-64k.config
  install_missing bc:bc bison:bison flex:flex make:make xz-utils:xz
  say "Building it, which takes some minutes, once"
  mkdir -p source && cd source || exit
  dpkg-deb --fsys-tarfile "../$1" | tar -xO --wildcards './usr/src/linux-source-*.tar.xz' |
    tar -xJ --strip-components=1 --exclude=drivers/gpu/drm/amd/include --exclude=Documentation/devicetree
  export ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-
  make --silent KCONFIG_ALLCONFIG="$config" allnoconfig >&2
  make --silent --jobs "$(nproc)" Image >&2
  cp arch/arm64/boot/Image "$2"
)

# The argument is a page size in KB.
provide_kernel() (
  local kernel=$cache/kernel-$1k folder=$cache/kernel-$1k.work package

  exec 9>"$kernel.lock"
  flock 9
  [[ -f $kernel ]] && return 0
  say "Fetching a kernel with $1 KB pages"
  mkdir -p "$folder" && cd "$folder" || exit
  update_private_apt
  package=$(private_apt apt-cache depends "${KERNEL_PACKAGES[$1]}" |
    sed -nE 's/.*Depends: (linux-(image|source)-.*)/\1/p')
  private_apt apt-get download "$package"
  if [[ $package == linux-source* ]]; then
    build_kernel "$package"_*.deb "$folder/image"
  else
    dpkg-deb --fsys-tarfile "$package"_*.deb | tar -xO --wildcards './boot/vmlinuz-*' >image
  fi
  mv image "$kernel"
  rm -rf "$folder"
)
