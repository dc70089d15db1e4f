# shellcheck shell=bash
# Prepares a Debian or Ubuntu machine. quickstart.sh and tests/run.sh source this file.

# "package:command" is not installed if that command is on PATH already, wherever it came from.
BUILD_PACKAGES=(
  gcc:gcc g++:g++ libc6-dev cmake:cmake ninja-build:ninja pkgconf:pkg-config ca-certificates tzdata
  nodejs:node npm:npm
  libdeflate-dev libdw-dev libelf-dev libiberty-dev libjansson-dev liblzma-dev libmicrohttpd-dev
  libsodium-dev libsqlite3-dev libzstd-dev libzydis-dev zlib1g-dev libdebuginfod-dev
  libcapstone-dev libgnutls28-dev libpfm4-dev
  libcurl4-gnutls-dev libarchive-dev libprotobuf-c-dev protobuf-c-compiler:protoc-c
)

PACKAGING_PACKAGES=(dpkg-dev:dpkg-shlibdeps rpm:rpmbuild file:file)

# perf and Chromium are below, since their packages differ between distributions. So is nginx.
TEST_PACKAGES=(
  libcmocka-dev clang-format:clang-format clang-tidy:clang-tidy shellcheck:shellcheck
  clang:clang llvm:llvm-objdump lld:ld.lld dwz:dwz binutils:objcopy sqlite3:sqlite3 xz-utils:xz
  make:make python3:python3 default-jdk-headless:javac golang-go:go rustc:rustc
  openssl:openssl iproute2:ip zsh:zsh groff-base:groff procps:vmstat sysstat:iostat
  valgrind:valgrind curl:curl
  "${PACKAGING_PACKAGES[@]}"
)

OLDEST_NODE=18

say() {
  printf '%s\n' "$@" >&2
}

fail() {
  say "$@"
  exit 1
}

has_command() {
  command -v "$1" >/dev/null
}

is_root() {
  [[ $(id -u) == 0 ]]
}

as_root() {
  if is_root; then
    "$@"
  else
    sudo "$@"
  fi
}

is_ubuntu() {
  grep -qE '^ID(_LIKE)?=.*ubuntu' /etc/os-release 2>/dev/null
}

is_present() {
  if [[ $1 == *:* ]]; then
    has_command "${1#*:}"
  else
    [[ $(dpkg-query --show --showformat=' ${db:Status-Status}' "$1" 2>&1) == *" installed"* ]]
  fi
}

install_missing() {
  local entry missing=()

  for entry in "$@"; do
    is_present "$entry" || missing+=("${entry%%:*}")
  done
  ((${#missing[@]})) || return 0
  if ! has_command apt-get; then
    say "This is not Debian or Ubuntu. If the build fails, install the equivalents of:" \
      "  ${missing[*]}"
    return 0
  fi
  is_root || has_command sudo ||
    fail "Packages are missing, and there is no sudo. Run this as root, then try again:" \
      "  apt-get update && apt-get install ${missing[*]}"
  say "Installing: ${missing[*]}"
  # One unreachable repository need not stop the others' packages.
  as_root apt-get update -qq || say "Some package lists could not be updated."
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2 ||
    fail "The packages could not be installed. Install them as root, then try again:" \
      "  apt-get install ${missing[*]}"
}

check_node() {
  local version

  version=$(node --version) || fail "Node.js $OLDEST_NODE or later is needed to build the web UI."
  version=${version#v}
  ((${version%%.*} >= OLDEST_NODE)) ||
    fail "$(command -v node) is Node.js $version, but the build needs $OLDEST_NODE or later." \
      "Put a newer one first on PATH."
}

# Ubuntu has a perf for each kernel, and Chromium only as a snap. Neither can be had everywhere:
# not in a container, for one.
install_ubuntu_test_tools() {
  local tools

  tools=linux-tools-$(uname -r)
  if ! perf --version &>/dev/null; then
    if apt-cache show "$tools" &>/dev/null; then
      install_missing linux-tools-common "$tools"
    else
      say "There is no $tools, so the tests that compare with perf are skipped."
    fi
  fi
  has_chromium && return 0
  if ! has_command snap || ! as_root snap install chromium; then
    say "Chromium could not be installed. The browser tests are skipped until it is on PATH."
  fi
  PATH=$PATH:/snap/bin
}

has_chromium() {
  [[ -n ${CHROMIUM:-} ]] || has_command chromium || has_command google-chrome
}

# Chromium's headless shell takes half the CPU time of the whole browser.
install_debian_test_tools() {
  local shell=chromium-headless-shell

  install_missing linux-perf:perf
  [[ -n ${CHROMIUM:-} ]] || has_command $shell && return 0
  if apt-cache show $shell &>/dev/null; then
    install_missing $shell
  else
    has_chromium || install_missing chromium
  fi
}

install_test_packages() {
  install_missing "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  if is_ubuntu; then
    install_ubuntu_test_tools
  else
    install_debian_test_tools
  fi
  check_node
}

unpack_package() (
  mkdir -p "$2" && cd "$2" && rm -f ./*.deb && apt-get download -qq "$1" &&
    dpkg-deb --extract ./*.deb .
) &>/dev/null

# Installing nginx would start it on port 80, now and at each boot. The tests need only its program,
# so that is unpacked into the build folder that is the argument, and put on PATH.
provide_nginx() {
  local folder=$1/nginx

  PATH=$PATH:/usr/sbin:$folder/usr/sbin
  has_command nginx || unpack_package nginx "$folder" ||
    { has_command apt-get && as_root apt-get update -qq && unpack_package nginx "$folder"; } ||
    say "nginx could not be downloaded, so the tests behind it are skipped."
}

has_perf_maps() {
  "$1" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null
}

# The tests of Python's perf maps need 3.12, which Debian 12 lacks. The argument is a build folder.
provide_recent_python() {
  local folder=$1/python name

  [[ -z ${PERFBOARD_TEST_PYTHON:-} ]] || return 0
  for name in python3 python3.{12..20}; do
    has_perf_maps "$name" && return 0
  done
  if ! has_perf_maps "$folder/bin/python3" && has_command micromamba; then
    say "Installing Python 3.12 into $folder"
    micromamba create --quiet --yes --prefix "$folder" -c conda-forge python=3.12 >&2 || true
  fi
  if has_perf_maps "$folder/bin/python3"; then
    export PERFBOARD_TEST_PYTHON=$folder/bin/python3
  else
    say "There is no Python 3.12 or later, so the tests of its perf maps are skipped."
  fi
}

# Explains what the kernel forbids this user, and offers to allow it. Declining is not an error.
# The argument is the folder of the kernel's settings.
offer_perf_access() {
  local folder=$1 level answer settings=(kernel.perf_event_paranoid=1)

  is_root && return 0
  if ! level=$(cat "$folder/perf_event_paranoid" 2>/dev/null); then
    say "This kernel has no perf events, so nothing can be recorded here."
    return 0
  fi
  ((level > 1)) || return 0
  [[ $(cat "$folder/kptr_restrict" 2>/dev/null) == [12] ]] && settings+=(kernel.kptr_restrict=0)

  if ((level > 2)); then
    say "" "kernel.perf_event_paranoid is $level, so your account cannot profile anything."
  else
    say "" "kernel.perf_event_paranoid is 2, so your account cannot sample time in the kernel."
  fi
  say "This lets every account profile its own programs and see kernel addresses, until the" \
    "next boot (put the settings in a file in /etc/sysctl.d to keep them):" \
    "  sudo sysctl ${settings[*]}"
  [[ -t 0 && -t 2 ]] && has_command sudo || return 0
  read -r -p "Run it now? [y/N] " answer || return 0
  if [[ $answer == [yY]* ]]; then
    sudo sysctl "${settings[@]}" >&2 || say "That failed, so the limit stays."
  fi
}

# Configures and builds a preset of CMakePresets.json, given the checkout's folder. Further
# arguments are for `cmake --build`.
build_preset() (
  cd "$1" || exit
  export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  cmake --preset "$2" --log-level=WARNING >/dev/null &&
    cmake --build --preset "$2" --parallel "$(nproc)" "${@:3}"
)
