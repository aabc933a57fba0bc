# scripts/release runs this. For a trial: GUARD_VERSION=1.2.3 goreleaser build --snapshot --single-target --clean
version: 2
project_name: guard

before:
  hooks:
    - scripts/completions
    - sh -c 'scripts/notices >notices.txt'

builds:
  - main: ./cmd/guard
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=false]
    ldflags:
      - -s -w -X main.version={{ .Version }}
      - -X 'main.builtInChannel={{ envOrDefault "GUARD_CHANNEL" "" }}'
      - -X 'main.builtInRootKey={{ envOrDefault "GUARD_ROOT_KEY" "" }}'
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: binary
    formats: [binary]
    name_template: "guard_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
  # Homebrew and Scoop install from these.
  - id: archive
    formats: [zip]
    name_template: "guard_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    builds_info: &reproducible { owner: root, group: root, mode: 0755, mtime: "{{ .CommitDate }}" }
    files:
      - { src: notices.txt, info: { <<: *reproducible, mode: 0644 } }
      - { src: completions/*, info: { <<: *reproducible, mode: 0644 } }

nfpms:
  - formats: [deb, rpm]
    maintainer: '{{ envOrDefault "GUARD_MAINTAINER" "unset <unset@example.invalid>" }}'
    description: Stops accident-shaped shell commands before a coding agent runs them
    mtime: "{{ .CommitDate }}"
    rpm: { buildhost: reproducible } # The default is this machine's name.
    scripts:
      postinstall: scripts/packages/after-install
      preremove: scripts/packages/before-remove
    contents:
      - { src: notices.txt, dst: /usr/share/doc/guard/notices.txt, file_info: { mode: 0644 } }
      - { src: completions/guard.bash, dst: /usr/share/bash-completion/completions/guard, file_info: { mode: 0644 } }
      - { src: completions/guard.fish, dst: /usr/share/fish/vendor_completions.d/guard.fish, file_info: { mode: 0644 } }
      - { src: completions/guard.zsh, dst: /usr/share/zsh/vendor-completions/_guard, packager: deb, file_info: { mode: 0644 } }
      - { src: completions/guard.zsh, dst: /usr/share/zsh/site-functions/_guard, packager: rpm, file_info: { mode: 0644 } }

# The two manifests are only written to dist/. The team commits them to its own tap and bucket.
homebrew_casks:
  - ids: [archive]
    description: Stops accident-shaped shell commands before a coding agent runs them
    homepage: '{{ envOrDefault "GUARD_DOWNLOADS" "https://example.invalid" }}'
    url:
      template: '{{ envOrDefault "GUARD_DOWNLOADS" "https://example.invalid" }}/{{ .ArtifactName }}'
    completions: { bash: completions/guard.bash, zsh: completions/guard.zsh, fish: completions/guard.fish }
    caveats: Run `guard install` to register it with your agents, and `guard uninstall` before you remove it.
    # The binary is not notarized. In quarantine macOS would refuse to run it, and the hook would be dead.
    # goreleaser's own hooks write postflight, which Homebrew has deprecated. Homebrew fills in staged_path.
    custom_block: |
      postflight_steps do
        on_macos do
          run "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", "{{ "{{staged_path}}" }}/guard"]
        end
      end
    repository: { name: homebrew-tap }
    skip_upload: true

# Remove this block if you build for no Windows platform.
scoops:
  - ids: [archive]
    description: Stops accident-shaped shell commands before a coding agent runs them
    homepage: '{{ envOrDefault "GUARD_DOWNLOADS" "https://example.invalid" }}'
    url_template: '{{ envOrDefault "GUARD_DOWNLOADS" "https://example.invalid" }}/{{ .ArtifactName }}'
    post_install: ['Write-Host "Run guard install to register it with your agents."']
    repository: { name: scoop-bucket }
    skip_upload: true

checksum:
  name_template: "guard_{{ .Version }}_checksums.txt"
  extra_files:
    - { glob: notices.txt, name_template: "guard_{{ .Version }}_notices.txt" }

signs:
  - cmd: minisign
    artifacts: checksum
    signature: "${artifact}.minisig"
    stdin: '{{ envOrDefault "GUARD_KEY_PASSWORD" "" }}'
    args: [-S, -s, "{{ .Env.GUARD_SIGNING_KEY }}", -m, "${artifact}", -x, "${signature}", -t, "guard {{ .Version }}"]

snapshot:
  version_template: '{{ envOrDefault "GUARD_VERSION" "0.0.0-dev" }}'

changelog:
  disable: true

release:
  disable: true
