#!/bin/sh
# The dev container's builder runs this as root, with the option "channel" in CHANNEL.
# guard is installed for all users, so nothing is written to a home that the host may share.
set -eu
: "${CHANNEL:?set the option \"channel\" of the feature to the address that holds install.sh}"

script=$(mktemp)
trap 'rm -f "$script"' EXIT
case $CHANNEL in
  https://* | http://127.0.0.1[:/]* | http://localhost[:/]*)
    curl -fsSL --proto-redir =https -o "$script" "${CHANNEL%/}/install.sh"
    ;;
  *://*)
    echo "the channel must be an https:// address, or a folder" >&2
    exit 1
    ;;
  *) cp "$CHANNEL/install.sh" "$script" ;;
esac
GUARD_DISPOSABLE=1 sh "$script" "$CHANNEL" --system
