# Publishes a tag to the GitHub release named "channel". docs/publishing.md says how to set it up.
name: Release
on:
  push:
    tags: ["v*"]
concurrency: release
permissions:
  contents: write
jobs:
  publish:
    runs-on: ubuntu-latest
    environment: release
    env:
      GH_TOKEN: ${{ github.token }}
      GUARD_CHANNEL: ${{ github.server_url }}/${{ github.repository }}/releases/download/channel
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - run: go test ./...
      - run: echo "$(scripts/install-tools release)/release/bin" >>"$GITHUB_PATH"
      - name: Fetch the channel as it is
        run: |
          mkdir "$RUNNER_TEMP/channel"
          if gh release view channel >/dev/null; then
            gh release download channel --dir "$RUNNER_TEMP/channel"
          else
            gh release create channel --notes "guard's release channel"
          fi
          touch "$RUNNER_TEMP/fetched"
      - name: Build, sign and publish
        env:
          KEYS_ARCHIVE: ${{ secrets.GUARD_KEYS }}
          GUARD_KEY_PASSWORD: ${{ secrets.GUARD_KEY_PASSWORD }}
        run: |
          mkdir "$RUNNER_TEMP/keys"
          base64 -d <<<"$KEYS_ARCHIVE" | tar -x -C "$RUNNER_TEMP/keys"
          scripts/release "$GITHUB_REF_NAME" "$RUNNER_TEMP/keys" "$RUNNER_TEMP/channel"
      - name: Upload the files, then the manifest that names them
        run: |
          find "$RUNNER_TEMP/channel" -type f -newer "$RUNNER_TEMP/fetched" ! -name 'manifest.json*' -exec gh release upload channel --clobber {} +
          gh release upload channel --clobber "$RUNNER_TEMP"/channel/manifest.json*
