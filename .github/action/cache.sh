#!/usr/bin/env bash
# Sets the outputs "dir" and "prefix" if downloads are to be kept between runs.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if enabled cache "$INPUT_CACHE" && enabled fetch "$INPUT_FETCH"; then
  # A folder of the job's own holds nothing from another repository on the same runner.
  output dir "$RUNNER_TEMP/kval-lint-cache"
  # Uses of the action that check other paths need other downloads.
  output prefix "kval-lint-v1-$(printf '%s\n' "$RUNNER_OS" "$INPUT_WORKING_DIRECTORY" "$INPUT_PATHS" | sha256 | cut -c 1-12)-"
fi
