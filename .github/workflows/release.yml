# Keeps the channel in this repository's releases up to date. docs/publishing.md says how to set it up.
name: Release
on:
  push:
    tags: ["v*"]
    branches: [main]
    paths: [team.toml] # GitHub does not apply this to tags.
  schedule:
    - cron: "23 5 * * *"
  workflow_dispatch:
    inputs:
      options:
        description: Options of guard release publish, such as --rollout 100 or --back-to 1.0.0
concurrency:
  group: release
  queue: max # Without it, a newer run cancels a tag or a --back-to that is waiting.
permissions:
  contents: write
jobs:
  publish:
    runs-on: ubuntu-latest
    environment: release
    env:
      TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
    steps:
      # The policy is always the newest one, even when an old run is repeated. A tag is built from its own commit.
      - uses: actions/checkout@v4
        with:
          ref: main
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        if: env.TAG != ''
      - name: Test the tag, and install the tools that build it
        if: env.TAG != ''
        run: |
          git worktree add --detach "$RUNNER_TEMP/tag" "refs/tags/$TAG"
          go test -C "$RUNNER_TEMP/tag" ./...
          tools=$(scripts/install-tools release)
          echo "$tools/release/bin" >>"$GITHUB_PATH"
      - name: Build the guard that publishes a policy or a renewal
        run: |
          go build -o "$RUNNER_TEMP/bin/" ./cmd/guard
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - name: Sign and publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_ENTERPRISE_TOKEN: ${{ github.token }}
          KEYS_ARCHIVE: ${{ secrets.GUARD_KEYS }}
          GUARD_KEY_PASSWORD: ${{ secrets.GUARD_KEY_PASSWORD }}
          OPTIONS: ${{ inputs.options }}
        run: |
          if [[ -z $KEYS_ARCHIVE ]]; then
            echo "::warning::The secret GUARD_KEYS is not set, so nothing is published. See docs/publishing.md."
            [[ $GITHUB_EVENT_NAME == schedule ]] && exit 0
            exit 1
          fi
          mkdir "$RUNNER_TEMP/keys"
          base64 -d <<<"$KEYS_ARCHIVE" | tar -x -C "$RUNNER_TEMP/keys"
          export GH_HOST=${GITHUB_SERVER_URL#https://}
          export GH_REPO=$GH_HOST/$GITHUB_REPOSITORY
          export GUARD_CHANNEL=github://$GH_REPO
          visibility=$(gh repo view "$GH_REPO" --json visibility --jq .visibility)
          if [[ $visibility == PUBLIC && $GH_HOST == github.com ]]; then
            GUARD_CHANNEL=https://$GH_REPO/releases/latest/download
          fi
          read -ra arguments <<<"$TAG $OPTIONS"
          scripts/release-github "$RUNNER_TEMP/keys" "${arguments[@]}"
