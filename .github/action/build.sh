#!/usr/bin/env bash
# Builds kval-lint from the action's own source, and sets the output "binary".
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

binary=$(scratch)/$(program)
# The job's Go settings are for the user's project, and its Go may be older.
GOOS='' GOARCH='' GOFLAGS='' GOWORK=off GOTOOLCHAIN=auto \
  go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$binary" ./cmd/kval-lint
output binary "$binary"

# setup-go's matcher would annotate any finding that mentions a .go file.
if [[ $INSTALLED_GO == true ]]; then echo "::remove-matcher owner=go::"; fi
