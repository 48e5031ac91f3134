#!/usr/bin/env bash
# Runs kval-lint and writes the summary and the outputs. Findings set the output
# "failed" rather than fail this step, so that the upload comes first.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# add_lines TEXT TEST adds the words of each line to the arguments. In a block, a line
# that passes TEST is one argument, spaces and all. A ">" block is one line.
add_lines() {
  local line words
  while read -r line; do
    if [[ -z $line ]]; then continue; fi
    if [[ $1 == *$'\n'* ]] && "$2" "$line"; then words=("$line"); else read -r -a words <<<"$line"; fi
    arguments+=("${words[@]}")
  done < <(printf '%s\n' "$1" | tr -d '\r')
}

is_one_path() { [[ -e ${1%/...} ]]; }

# A flag's value on a line of its own, or --flag=value with no further flag after it.
is_one_argument() {
  local first=${1%%[[:space:]]*}
  [[ $1 != -* || ($first == *=* && $1 != *[[:space:]]-*) ]]
}

# Prints the key to save the downloads under, or nothing if they are not to be saved.
cache_key() {
  local key
  if [[ -z $CACHE_DIR || ! -d $CACHE_DIR/v1/refs ]]; then return; fi
  # A pull request from a fork can restore the caches of a public repository.
  if [[ -e $CACHE_DIR/v1/private && $REPOSITORY_IS_PRIVATE != true ]]; then return; fi
  key=$CACHE_PREFIX$(find "$CACHE_DIR/v1/refs" -type f -exec awk 1 {} + | sort | sha256)
  if [[ $key != "$RESTORED_KEY" ]]; then echo "$key"; fi
}

is_github_merge() { [[ $GITHUB_REF == refs/pull/*/merge && $(git rev-parse HEAD) == "$GITHUB_SHA" ]]; }

# Prints the commit that the change starts from, or nothing if the event has none.
base_commit() {
  # The merge that GitHub made may be on a newer base than the event names.
  if is_github_merge; then
    git cat-file commit HEAD | awk '$1 == "parent" && !seen++ { print $2 }'
  elif [[ $BASE_COMMIT == *[!0]* ]]; then # a branch's first push names zeros
    echo "$BASE_COMMIT"
  fi
}

# actions/checkout brings one commit by default.
fetch_commit() {
  local fetch=(git fetch --quiet --no-tags)
  if git cat-file -e "$1^{commit}" 2>/dev/null; then return; fi
  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then fetch+=(--depth=1); fi
  GIT_TERMINAL_PROMPT=0 "${fetch[@]}" origin "$1"
}

# Prints the commit at which a pull request leaves its target, or fails if it cannot be had.
merge_base() {
  local target
  # The files that a sparse checkout lacks would seem deleted.
  if [[ $(git config --bool core.sparseCheckout) == true ]]; then return 1; fi
  target=$(base_commit)
  fetch_commit "$target" >&2 || return 1
  if is_github_merge || [[ $GITHUB_REF == refs/heads/gh-readonly-queue/* ]]; then
    echo "$target"
  elif ! git merge-base HEAD "$target"; then
    [[ $(git rev-parse --is-shallow-repository) == true ]] || return 1
    GIT_TERMINAL_PROMPT=0 git fetch --quiet --no-tags --depth=500 origin "$target" "$(git rev-parse HEAD)" >&2 || return 1
    git merge-base HEAD "$target"
  fi
}

not_compared() {
  local message="The merge base cannot be had, so this change was not checked as an update. Check out every file, with fetch-depth: 0."
  echo "::warning title=kval-lint::$message"
  printf '> [!WARNING]\n> %s\n\n' "$message" >>"$GITHUB_STEP_SUMMARY"
}

# lint FLAG... returns 1 for findings, and fails the step if kval-lint could not run.
lint() {
  local status=0
  "$BINARY" "--base=$update_of" "$@" "${arguments[@]}" || status=$?
  # A partial clone has the base's commit, but not its files.
  if ((status > 1)) && [[ -n $update_of ]]; then
    update_of='' status=0
    "$BINARY" --base= "$@" "${arguments[@]}" || status=$?
    if ((status <= 1)); then not_compared; fi
  fi
  ((status <= 1)) || fail "kval-lint could not finish (status $status); its message is in the log"
  return "$status"
}

# Each job installs the program anew, so results would be of no use, and the cache is for downloads.
export KVAL_LINT_CACHE=off
arguments=()
if [[ -n $INPUT_KUBERNETES_VERSION ]]; then arguments+=("--kubernetes-version=$INPUT_KUBERNETES_VERSION"); fi
if [[ -n $INPUT_CONFIG ]]; then arguments+=("--config=$INPUT_CONFIG"); fi
if [[ -n $INPUT_FAIL_ON ]]; then arguments+=("--fail-on=$INPUT_FAIL_ON"); fi
if [[ -n $CACHE_DIR ]]; then arguments+=("--cache-dir=$CACHE_DIR"); fi
if enabled fetch "$INPUT_FETCH"; then arguments+=(--fetch); fi
add_lines "$INPUT_ARGS" is_one_argument
arguments+=(--)
add_lines "$INPUT_PATHS" is_one_path
enabled upload-sarif "$INPUT_UPLOAD_SARIF" || true

base=
if enabled only-new "$INPUT_ONLY_NEW"; then
  base=$(base_commit)
  if [[ -z $base ]]; then
    echo "This event has no base commit, so only-new leaves nothing out."
  elif ! fetch_commit "$base"; then
    fail "only-new cannot fetch the base commit $base; check out with fetch-depth: 0"
  fi
fi

update_of=
if enabled compare "$INPUT_COMPARE"; then
  if [[ -z $MERGE_TARGET ]]; then update_of=$base; elif ! update_of=$(merge_base); then not_compared; fi
fi

# The summary links to the files as they were checked.
KVAL_LINT_COMMIT=$(git rev-parse HEAD 2>/dev/null || true)
export KVAL_LINT_COMMIT

dir=$(scratch)
sarif=$dir/kval-lint.sarif
flags=(--format text --format github --format "markdown:$dir/summary.md" --format "json:$dir/report.json")
if [[ -n $base ]]; then flags+=("--new-from-rev=$base"); else flags+=(--format "sarif:$sarif"); fi
lint "${flags[@]}" || output failed true

# Code scanning closes each alert that an upload lacks, so it gets the old findings too.
if [[ -n $base ]]; then
  echo "::group::All findings, for the SARIF report"
  lint --format "sarif:$sarif" || true
  echo "::endgroup::"
fi

cat "$dir/summary.md" >>"$GITHUB_STEP_SUMMARY"
sed -n -E 's/^ *"(errors|warnings|notes)": ([0-9]+),?$/\1=\2/p' "$dir/report.json" >>"$GITHUB_OUTPUT"
output cache-key "$(cache_key)"
output sarif "$sarif"
output root "$(git rev-parse --show-toplevel 2>/dev/null || echo "$GITHUB_WORKSPACE")"
