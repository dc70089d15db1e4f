#!/usr/bin/env bash
# Runs a shell command in an emulated AArch64 machine, with what run.sh has built.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
root=$(dirname "$(dirname "$here")")
# shellcheck source=deploy/setup.sh
source "$root/deploy/setup.sh"
# shellcheck source=tests/aarch64/sysroot.sh
source "$here/sysroot.sh"

TIME_LIMIT_S=1800

usage() {
  cat <<'END'
Usage: tests/aarch64/run.sh
       tests/aarch64/run.sh [OPTION...] COMMAND

Cross-builds Perfboard, and checks it in an emulated AArch64 machine with a PMU and no network.
With a COMMAND, runs that there instead, in BusyBox's shell as root, and exits with its status.
The machine has perfboard and sqlite3, and the account `nobody`.

  --copy FILE   copies a file or a folder to the working folder, which is on PATH
  --add FILE.c  the same, and compiles it with $CFLAGS or -O2 -g
  --out FOLDER  receives what the command leaves in /out
  --cpu MODEL   one of QEMU's; cortex-a72 by default. `max` has pointer authentication and BTI
  --pages KB    the kernel's page size: 4 (the default), 16 or 64
END
}

add_library() {
  local found

  [[ -e $image/lib/$1 ]] && return 0
  found=$(find "$sysroot"/{,usr/}lib/aarch64-linux-gnu -maxdepth 1 -name "$1" -print -quit 2>/dev/null) || true
  [[ -n $found ]] || fail "$sysroot has no $1."
  cp -L "$found" "$image/lib/$1"
  add_libraries_of "$found"
}

add_libraries_of() {
  local name

  for name in $(readelf --dynamic "$@" 2>/dev/null | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u); do
    add_library "$name"
  done
}

add_program() {
  local flags

  read -ra flags <<<"${CFLAGS:--O2 -g}"
  aarch64-linux-gnu-gcc "${flags[@]}" -pthread -I "$root/include" "$(realpath "$1")" \
    -ffile-prefix-map="$(dirname "$(realpath "$1")")"=/work -o "$image/work/$(basename "$1" .c)"
}

fill_image() {
  local file programs

  mkdir -p "$image"/{bin,dev,etc,lib,out,proc,root,sys,tmp,usr/bin,work}
  chmod 1777 "$image"/{out,tmp,work}
  printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/tmp:/bin/sh >"$image/etc/passwd"
  printf '%s\n' root:x:0: nogroup:x:65534: >"$image/etc/group"
  printf '%s\n' "$command" >"$image/script"
  install "$here/init" "$image/init"
  install "$(find "$sysroot" -path '*bin/busybox' -print -quit)" "$image/bin/"
  install "$sysroot/usr/bin/sqlite3" "$image/usr/bin/"
  aarch64-linux-gnu-strip --strip-debug "$root/build-aarch64/perfboard" -o "$image/usr/bin/perfboard"
  for file in "${files[@]}"; do
    cp -rL "$file" "$image/work/"
  done
  for file in "${sources[@]}"; do
    add_program "$file"
  done
  mapfile -t programs < <(find "$image"/{usr/bin,work} -type f -executable)
  add_libraries_of "${programs[@]}"
  # These are loaded later.
  for file in "$sysroot"/usr/lib/aarch64-linux-gnu/libcapstone.so.[0-9] libgcc_s.so.1; do
    add_library "$(basename "$file")"
  done
}

# The PMU counts instructions only under -icount, where each takes a nanosecond of the guest's time.
boot() {
  (cd "$image" && find . | cpio --quiet --create --format=newc --owner=0:0) >"$work/initramfs"
  timeout --foreground "$TIME_LIMIT_S" qemu-system-aarch64 -machine virt -cpu "$cpu" -m 1536 \
    -icount shift=0,sleep=off -nic none -display none -monitor none -serial stdio -no-reboot \
    -kernel "$cache/kernel-${pages}k" -initrd "$work/initramfs" \
    -append "console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests" </dev/null |
    sed -un -e 's/\r$//' -e "/^== files ==\$/,/^== end ==\$/{/^==/!w $work/files" -e 'd}' -e p
}

files=()
sources=()
out=
cpu=cortex-a72
pages=4
while (($# > 1)); do
  case $1 in
  --copy) files+=("$2") ;;
  --add) files+=("$2") sources+=("$2") ;;
  --out) out=$2 ;;
  --cpu) cpu=$2 ;;
  --pages) pages=$2 ;;
  *) usage >&2 && exit 2 ;;
  esac
  shift 2
done
case ${1:--} in
-h | --help) usage && exit ;;
-*) usage >&2 && exit 2 ;;
esac
command=$1
[[ -v KERNEL_PACKAGES[$pages] ]] || fail "There is no kernel with $pages KB pages. Choose 4, 16 or 64."
# The architecture's own signing algorithm is very slow to emulate.
[[ $cpu == max ]] && cpu=max,pauth-impdef=on

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
image=$work/image
out=${out:-$work/out}

provide_kernel "$pages"
fill_image
boot
mkdir -p "$out"
[[ -s $work/files ]] || fail "The machine stopped before the command had ended."
base64 --decode "$work/files" | tar -xz --no-same-owner --no-overwrite-dir -C "$out"
status=$(<"$out/.status")
rm "$out/.status"
exit "$status"
