#!/usr/bin/env bash
# Installs the release that was made from the action's own revision, and sets the
# output "binary". If there is none, it sets "needs-go" where Go is missing.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

repository=$GITHUB_SERVER_URL/$ACTION_REPOSITORY
release_tag='v[0-9]+[.][0-9]+[.][0-9]+(-[0-9A-Za-z.-]+)?'

no_release() {
  echo "There is no release $1, so kval-lint is built from source. That takes several minutes."
  command -v go >/dev/null || output needs-go true
  exit 0
}

# Prints the release's tag. A commit, or a tag such as v1, may stand for one.
matching_tag() {
  if [[ $ACTION_REF =~ ^$release_tag$ ]]; then
    echo "$ACTION_REF"
    return
  fi
  # An annotated tag is listed twice, the second time with its commit.
  GIT_TERMINAL_PROMPT=0 git ls-remote --tags "$repository" | awk -v release="^$release_tag\$" '
    { name = $2; sub(/^refs\/tags\//, "", name); sub(/\^[{][}]$/, "", name); commits[name] = $1 }
    END {
      wanted = ENVIRON["ACTION_REF"]
      if (wanted in commits) wanted = commits[wanted]
      for (name in commits) if (name ~ release && commits[name] == wanted) print name
    }' | sort | sed -n 1p
}

platform() {
  case $RUNNER_OS in
    Linux) printf linux ;;
    macOS) printf darwin ;;
    Windows) printf windows ;;
  esac
  case $RUNNER_ARCH in
    X64) echo _amd64 ;;
    ARM64) echo _arm64 ;;
  esac
}

# download FILE succeeds, returns 1 if the release has no such file, or fails the step.
download() {
  local status
  status=$(curl --silent --show-error --location --retry 3 --connect-timeout 30 --max-time 300 \
    --output "$1" --write-out '%{http_code}' "$repository/releases/download/$tag/$1") || fail "cannot download $1 of $tag"
  [[ $status == 200 || $status == 404 ]] || fail "cannot download $1 of $tag: the server answered $status"
  [[ $status == 200 ]]
}

[[ -n $ACTION_REPOSITORY ]] || no_release "for a local copy of the action"
dir=$(scratch)
cd "$dir" || exit
tag=$(matching_tag) || tag=
[[ -n $tag ]] || no_release "of this revision"
download checksums.txt || no_release "$tag"

archive=kval-lint_${tag#v}_$(platform).tar.gz
checksum=$(awk -v archive="$archive" '$2 == archive { print $1 }' checksums.txt)
[[ -n $checksum ]] || no_release "$tag for $RUNNER_OS on $RUNNER_ARCH"
download "$archive" || fail "release $tag lists $archive but does not have it"
[[ $(sha256 <"$archive") == "$checksum" ]] || fail "$archive does not match its checksum"

tar -xzf "$archive" "$(program)"
echo "Installed kval-lint $tag."
output binary "$dir/$(program)"
