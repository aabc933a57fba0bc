#!/usr/bin/env bash
# Stands in for `gh release`, as its manual describes it. A release is a folder in ~/releases, and a draft has .draft.
# Published releases are immutable, except those with .mutable. The action named in ~/fail-at fails part-way, once.
set -euo pipefail
shopt -s nullglob
action=$2 tag=$3 release=$HOME/releases/$3
shift 3

fail() {
  echo "$*" >&2
  exit 1
}

if [[ -f $HOME/fail-at && $(<"$HOME/fail-at") == "$action $tag" ]]; then
  rm "$HOME/fail-at"
  # --clobber deletes an asset before it uploads the new one.
  [[ $action != upload ]] || rm -f "$release/manifest.json"
  fail "HTTP 502"
fi
[[ $action == list || $action == create || -d $release ]] || fail "release not found"
case $action in
  list)
    for release in "$HOME"/releases/*; do
      [[ -f $release/.draft ]] && draft=true || draft=false
      echo "{\"tagName\": \"${release##*/}\", \"isDraft\": $draft}"
    done | jq -s .
    ;;
  view) ls "$release" | jq -Rn '{assets: [inputs | {name: ., state: "uploaded"}]}' ;;
  create)
    mkdir -p "$HOME/releases"
    mkdir "$release"
    [[ $1 != --draft ]] || : >"$release/.draft"
    ;;
  upload)
    [[ -f $release/.draft || -f $release/.mutable ]] || fail "HTTP 422: Cannot upload assets to an immutable release"
    [[ $1 != --clobber ]] || shift
    cp "$@" "$release"
    ;;
  edit) rm "$release/.draft" ;;
  delete) rm -r "$release" ;;
  download)
    assets=("$release"/*)
    ((${#assets[@]} > 0)) || fail "no assets to download"
    cp "${assets[@]}" "$2"
    ;;
  *) fail "unknown command" ;;
esac
