# shellcheck shell=bash
# What the action's scripts share. They keep to bash 3.2, which macOS has.
set -euo pipefail

# fail MESSAGE. The message must not quote an input: the runner reads commands from it.
fail() {
  echo "::error title=kval-lint::$1" >&2
  exit 2
}

# enabled NAME VALUE. The runner checks no input, and "yes" must not pass for false.
enabled() {
  case $2 in
    true | True | TRUE) return 0 ;;
    false | False | FALSE | '') return 1 ;;
  esac
  fail "the input $1 must be true or false"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# output NAME VALUE
output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

# A new folder for each step, since one job may use the action twice.
scratch() { mktemp -d "$RUNNER_TEMP/kval-lint.XXXXXX"; }

program() {
  if [[ $RUNNER_OS == Windows ]]; then echo kval-lint.exe; else echo kval-lint; fi
}
