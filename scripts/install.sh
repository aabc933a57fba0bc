#!/bin/sh
# Installs guard and joins its channel. `guard release publish` fills in the hashes and the key.
#
#   curl -fsSL https://HOST/PATH/install.sh | sh -s -- [CHANNEL] [options of guard install]
#
# CHANNEL, or GUARD_CHANNEL, is needed only when none was published. A private channel takes GUARD_CHANNEL_TOKEN.
set -eu

published_channel='@CHANNEL@'
root_key='@ROOT_KEY@'
binaries='@BINARIES@'

fail() {
  echo "install.sh: $*" >&2
  exit 1
}

platform() {
  case $(uname -m) in
    x86_64 | amd64) machine=amd64 ;;
    aarch64 | arm64) machine=arm64 ;;
    *) machine=$(uname -m) ;;
  esac
  echo "$(uname -s | tr '[:upper:]' '[:lower:]')/$machine"
}

# fetch CHANNEL NAME FILE
fetch() {
  case $1 in
    *://*@*) fail "an address must not hold a user or password; set GUARD_CHANNEL_TOKEN" ;;
    https://*) protocols='=https' ;;
    http://127.0.0.1 | http://127.0.0.1[:/]* | http://localhost | http://localhost[:/]* | 'http://[::1]'*) protocols='=http,https' ;;
    *://*) fail "plain HTTP is for loopback only; use https://" ;;
    *)
      cp "$1/$2" "$3"
      return
      ;;
  esac
  command -v curl >/dev/null || fail "curl is needed; install it"
  # On standard input the token stays out of the process list. curl sends it to no other host.
  { [ -z "${GUARD_CHANNEL_TOKEN:-}" ] || printf 'Authorization: Bearer %s\n' "$GUARD_CHANNEL_TOKEN"; } |
    curl -fsSLg --proto "$protocols" --proto-redir =https --speed-limit 1000 --speed-time 30 --max-filesize 268435456 -H @- -o "$3" "${1%/}/$2"
}

hash_of() {
  if command -v sha256sum >/dev/null; then sha256sum <"$1"; else shasum -a 256 <"$1"; fi | cut -d' ' -f1
}

# Everything is in a function, so that a script which arrives cut off does nothing.
main() {
  channel=${GUARD_CHANNEL:-$published_channel}
  [ "${1:-}" != --channel ] || shift
  case ${1:--} in -*) ;; *) channel=$1 && shift ;; esac
  if [ -z "$channel" ] && [ -f "$0" ] && [ -f "$(dirname "$0")/manifest.json" ]; then
    channel=$(dirname "$0")
  fi
  [ -n "$channel" ] || fail "give the channel's address: curl -fsSL URL/install.sh | sh -s -- URL"

  entry=$(echo "$binaries" | grep "^$(platform) ") || fail "this channel has no binary for $(platform)"
  name=$(echo "$entry" | cut -d' ' -f2)
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  fetch "$channel" "$name" "$scratch/guard" || fail "$name could not be fetched from $channel; a private channel needs GUARD_CHANNEL_TOKEN exported"
  [ "$(hash_of "$scratch/guard")" = "${entry##* }" ] || fail "$name does not have the SHA-256 hash that this script pins; nothing was installed"
  chmod +x "$scratch/guard"
  "$scratch/guard" install --channel "$channel" --root-key "$root_key" "$@" </dev/null
}

main "$@"
