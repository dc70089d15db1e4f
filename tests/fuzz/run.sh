#!/usr/bin/env bash
# Builds the libFuzzer targets, and runs each for $MINUTES (10): tests/fuzz/run.sh [TARGET...]
# An input that fails is saved in tests/fuzz/cases, where it is a test from then on.
set -euo pipefail

root=$(realpath "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../..")
# shellcheck source=deploy/setup.sh
source "$root/deploy/setup.sh"

fuzz() {
  local target=$1 log=build-fuzz/$1.log status=0 seeks_leaks=1

  # A server's threads are still busy after a request, so its leaks are sought only at the end.
  [[ $target != requests ]] || seeks_leaks=0
  mkdir -p "tests/fuzz/cases/$target"
  "build-fuzz/tests/fuzz/${target}_fuzz" -max_total_time=$((60 * ${MINUTES:-10})) -timeout=20 \
    -max_len=40000 -entropic_scale_per_exec_time=1 -artifact_prefix="tests/fuzz/cases/$target/" \
    -detect_leaks=$seeks_leaks -report_slow_units=20 \
    "build-fuzz/corpus/$target" "tests/fuzz/cases/$target" &>"$log" || status=$?
  if ((status)); then
    echo "$target FAILED: see $log"
    return 1
  fi
  awk -v target="$target" '$2 == "DONE" { print target ": clean after", substr($1, 2), "inputs,", $4, "edges" }' "$log"
}
export -f fuzz

cd "$root"
install_test_packages
install_missing libclang-rt-dev
build_preset "$root" test --target perfboard >&2
build_preset "$root" fuzz >&2
PERFBOARD=$root/build-test/perfboard node tests/fuzz/seeds.mjs "$root/build-fuzz"

if (($# == 0)); then
  mapfile -t targets < <(basename --suffix=_fuzz.c tests/fuzz/*_fuzz.c)
  set -- "${targets[@]}"
fi
export FUZZ_RUN=$root/tests/fixtures/1/runs/1.perfboard UBSAN_OPTIONS=print_stacktrace=1
# The targets write a file for each input.
[[ -w /dev/shm ]] && export TMPDIR=/dev/shm
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "$@" | xargs --max-procs="${JOBS:-$(nproc)}" --max-args=1 bash -c 'fuzz "$0"'
