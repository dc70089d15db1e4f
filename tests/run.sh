#!/usr/bin/env bash
# Installs what is missing, builds with warnings fatal, and runs the linters and the tests.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# shellcheck source=deploy/setup.sh
source "$root/deploy/setup.sh"

usage() {
  cat <<'END'
Usage: tests/run.sh [--plain | --threads] [PART...]

Without a PART, runs every linter and every test. A PART is one of:
  lint                        all of the linters
  format, tidy, shell, web    clang-format; clang-tidy; ShellCheck; Biome and tsc
  tests                       all of the tests
  any other word              the tests whose names match it: unit, e2e, browser, unit/report

The tests run under AddressSanitizer and UndefinedBehaviorSanitizer, but for those of packages, of
measured times and of the UI. These choose another build:
  --plain      optimised, as it is released
  --threads    under ThreadSanitizer; without a PART, runs the server's tests
END
}

code_folders=(agent cli core include store tasks web tests examples)

lint_format() {
  find "${code_folders[@]}" \( -name '*.[ch]' -o -name '*.[ch]pp' \) -print0 |
    xargs -0 clang-format --dry-run --Werror
}

lint_tidy() {
  find "${code_folders[@]}" \( -name '*.c' -o -name '*.cpp' \) -print0 |
    xargs -0 node tests/tidy.mjs "$build"
}

lint_shell() {
  shellcheck --external-sources .ci/run deploy/{*.sh,perfboard-setup,rpm/*,debian/p*} tests/*.sh \
    tests/{bench,fuzz}/*.sh tests/aarch64/{*.sh,init}
}

lint_web() {
  local status=0

  npm run --silent lint || status=1
  npm run --silent typecheck || status=1
  return "$status"
}

# One more than the CPUs, since many tests mostly wait.
test_jobs() {
  local cpus

  cpus=$(nproc)
  echo $((cpus < 8 ? cpus + 1 : 8))
}

# Tests run side by side, but for those that tests/CMakeLists.txt keeps alone.
run_tests() {
  local exclusion=()

  if ! is_root && (($(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null || echo 3) > 2)); then
    say "The recorder's tests are skipped, since this account may not use perf events."
    exclusion=(--exclude-regex '^e2e/record_')
  fi
  ctest --preset "$preset" --parallel "$(test_jobs)" "$@" "${exclusion[@]}"
}

run_linters() {
  local linter

  for linter in "${linters[@]}"; do
    step "$linter" "lint_$linter"
  done
}

# For a subshell, whose failures reach its parent only as a status.
run_linters_when_idle() {
  chrt --idle --pid 0 "$BASHPID" || true
  run_linters
  ((${#failed[@]} == 0)) || fail "Failed: ${failed[*]}"
}

# The linters take minutes, so they get the CPU time that the tests leave unused.
lint_beside_tests() {
  local log=$build/lint.log linting

  run_linters_when_idle >"$log" 2>&1 &
  linting=$!
  step "tests side by side" run_tests --label-exclude 'alone|serial'
  step "tests one by one" run_tests --label-regex serial
  step linters wait "$linting"
  cat "$log"
  step "tests that run alone" run_tests --label-regex alone
}

# A failure does not stop the later steps, so one run shows everything that is wrong.
step() {
  local name=$1 started=$SECONDS

  shift
  say "== $name"
  "$@" || failed+=("$name")
  say "== $name took $((SECONDS - started)) s"
}

preset=sanitize
all_linters=(format shell web tidy)
linters=()
patterns=()
failed=()
runs_everything=false

for argument in "$@"; do
  case $argument in
  -h | --help) usage && exit ;;
  --plain) preset="test" ;;
  --threads) preset=threads ;;
  -*) usage >&2 && exit 2 ;;
  lint) linters+=("${all_linters[@]}") ;;
  format | tidy | shell | web) linters+=("$argument") ;;
  tests) patterns+=(.) ;;
  *) patterns+=("$argument") ;;
  esac
done
if ((${#linters[@]} + ${#patterns[@]} == 0)); then
  if [[ $preset == threads ]]; then
    patterns=('^e2e/(server|accounts|routine|backup|limits|view)' '^unit/(scheduler|profile_cache)')
  else
    patterns=(.)
    linters=("${all_linters[@]}")
    runs_everything=true
  fi
fi

cd "$root"
build=build-$preset
install_test_packages
((${#patterns[@]} == 0)) || offer_perf_access /proc/sys/kernel
build_preset "$root" "$preset"
if [[ $preset == sanitize ]] && ((${#patterns[@]})); then
  build_preset "$root" test --target perfboard manuals noise_test unwind_compare
fi
if ((${#patterns[@]})); then
  provide_recent_python "$root/$build"
  provide_nginx "$root/$build"
fi

if $runs_everything; then
  lint_beside_tests
else
  run_linters
  ((${#patterns[@]} == 0)) ||
    step tests run_tests --tests-regex "$(IFS='|' && echo "${patterns[*]}")"
fi
((${#failed[@]} == 0)) || fail "Failed: ${failed[*]}"
say "Everything passed."
