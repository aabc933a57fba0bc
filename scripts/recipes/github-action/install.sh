#!/bin/sh
# The action's one step. It installs guard for the job's account, which needs no sudo.
set -eu
: "${GUARD_CHANNEL:?set the input \"channel\" to the address that holds install.sh}"

export GUARD_DISPOSABLE=1

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
case $GUARD_CHANNEL in
  github://*)
    token=${GUARD_CHANNEL_TOKEN:?set the input \"token\" to one that can read the repository}
    GH_TOKEN=$token GH_ENTERPRISE_TOKEN=$token gh release download --repo "${GUARD_CHANNEL#github://}" --dir "$dir" \
      --pattern install.sh --pattern "guard_*_$(uname -s | tr '[:upper:]' '[:lower:]')_*"
    sh "$dir/install.sh" "$dir" --channel "$GUARD_CHANNEL"
    ;;
  https://* | http://127.0.0.1[:/]* | http://localhost[:/]*)
    # On standard input the token stays out of the process list.
    { [ -z "${GUARD_CHANNEL_TOKEN:-}" ] || printf 'Authorization: Bearer %s\n' "$GUARD_CHANNEL_TOKEN"; } |
      curl -fsSL --proto-redir =https -H @- -o "$dir/install.sh" "${GUARD_CHANNEL%/}/install.sh"
    sh "$dir/install.sh" "$GUARD_CHANNEL"
    ;;
  *://*)
    echo "the channel must be an https:// or github:// address, or a folder" >&2
    exit 1
    ;;
  *) sh "$GUARD_CHANNEL/install.sh" "$GUARD_CHANNEL" ;;
esac
echo "$HOME/.local/bin" >>"$GITHUB_PATH"
