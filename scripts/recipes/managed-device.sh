#!/bin/sh
# For a device manager, which runs it as root on macOS or Linux. It asks nothing, and can run any number of times.
#
#   managed-device.sh [install]   protects all users
#   managed-device.sh check       exits 0 only if everyone who is logged in is protected
#   managed-device.sh remove      undoes the install
#
# Fill in these lines, or set the variables. Only the channel is needed.
export GUARD_CHANNEL="${GUARD_CHANNEL:-}"
export GUARD_CHANNEL_TOKEN="${GUARD_CHANNEL_TOKEN:-}"
GUARD_FLEET="${GUARD_FLEET:-}"
export GUARD_ENROLL_TOKEN="${GUARD_ENROLL_TOKEN:-}"
set -eu
# A manager may run its scripts with no home, and with variables that make a laptop look like a CI job.
export HOME="${HOME:-/}" GUARD_DISPOSABLE=0

fail() {
  echo "$*"
  exit 1
}

# Prints the binary that the install for all users has recorded.
installed_guard() {
  sed -n 's/^  "binary": "\(.*\)",\{0,1\}$/\1/p' /etc/guard/install.json 2>/dev/null || true
}

install_guard() {
  [ -n "$GUARD_CHANNEL" ] || fail "set GUARD_CHANNEL to the address that holds install.sh"
  script=$(mktemp)
  trap 'rm -f "$script"' EXIT
  case $GUARD_CHANNEL in
    https://* | http://127.0.0.1[:/]* | http://localhost[:/]*)
      # On standard input the token stays out of the process list.
      { [ -z "$GUARD_CHANNEL_TOKEN" ] || printf 'Authorization: Bearer %s\n' "$GUARD_CHANNEL_TOKEN"; } |
        curl -fsSL --proto-redir =https -H @- -o "$script" "${GUARD_CHANNEL%/}/install.sh"
      ;;
    *://*) fail "the channel must be an https:// address, or a folder" ;;
    *) cp "$GUARD_CHANNEL/install.sh" "$script" ;;
  esac
  sh "$script" "$GUARD_CHANNEL" --system ${GUARD_FLEET:+--fleet "$GUARD_FLEET"}
}

# doctor_of PERSON [OPTION] runs doctor as that person, because root must not run what their settings name.
doctor_of() {
  if [ "$1" = "$(id -un)" ]; then
    (cd && "$guard" doctor ${2:+"$2"})
  else
    su - "$1" -c "'$guard' doctor ${2:-}"
  fi </dev/null
}

check_everyone() {
  [ -x "$guard" ] || fail "Not compliant: guard is not installed for all users."
  people=$(who | cut -d' ' -f1 | sort -u)
  unprotected=
  for person in ${people:-$(id -un)}; do
    doctor_of "$person" && continue
    # Doctor also fails for someone who has no agent. They have nothing to protect.
    doctor_of "$person" --json | grep -q '^  "agents": \[\]' || unprotected="$unprotected $person"
  done
  [ -z "$unprotected" ] || fail "Not compliant: unprotected:$unprotected."
  echo "Compliant."
}

# Some managers put arguments of their own first. Jamf's three begin with the volume, /.
if [ "${1:-}" = / ] && [ $# -ge 3 ]; then
  shift 3
fi
guard=$(installed_guard)
case ${1:-install} in
  install) install_guard ;;
  check) check_everyone ;;
  remove) [ -z "$guard" ] || "$guard" uninstall --system ;;
  *) fail "usage: managed-device.sh [install | check | remove]" ;;
esac
