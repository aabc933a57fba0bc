# scripts/release runs this. For a trial: GUARD_VERSION=1.2.3 goreleaser build --snapshot --single-target --clean
version: 2
project_name: guard

before:
  hooks: [scripts/completions]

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
  - formats: [binary]
    name_template: "guard_{{ .Version }}_{{ .Os }}_{{ .Arch }}"

nfpms:
  - formats: [deb, rpm]
    maintainer: '{{ envOrDefault "GUARD_MAINTAINER" "unset <unset@example.invalid>" }}'
    description: Stops accident-shaped shell commands before a coding agent runs them
    mtime: "{{ .CommitDate }}"
    rpm: { buildhost: reproducible } # The default is this machine's name.
    contents:
      - { src: completions/guard.bash, dst: /usr/share/bash-completion/completions/guard, file_info: { mode: 0644 } }
      - { src: completions/guard.fish, dst: /usr/share/fish/vendor_completions.d/guard.fish, file_info: { mode: 0644 } }
      - { src: completions/guard.zsh, dst: /usr/share/zsh/vendor-completions/_guard, packager: deb, file_info: { mode: 0644 } }
      - { src: completions/guard.zsh, dst: /usr/share/zsh/site-functions/_guard, packager: rpm, file_info: { mode: 0644 } }

checksum:
  name_template: "guard_{{ .Version }}_checksums.txt"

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
