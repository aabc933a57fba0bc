#!/bin/sh
# The action's one step. It installs guard for the job's account, which needs no sudo.
set -eu
: "${GUARD_CHANNEL:?set the input \"channel\" to the address that holds install.sh}"

script=$(mktemp)
trap 'rm -f "$script"' EXIT
case $GUARD_CHANNEL in
  *://*)
    # On standard input the token stays out of the process list.
    { [ -z "${GUARD_CHANNEL_TOKEN:-}" ] || printf 'Authorization: Bearer %s\n' "$GUARD_CHANNEL_TOKEN"; } |
      curl -fsSL --proto-redir =https -H @- -o "$script" "${GUARD_CHANNEL%/}/install.sh"
    ;;
  *) cp "$GUARD_CHANNEL/install.sh" "$script" ;;
esac
GUARD_DISPOSABLE=1 sh "$script" "$GUARD_CHANNEL"
echo "$HOME/.local/bin" >>"$GITHUB_PATH"
