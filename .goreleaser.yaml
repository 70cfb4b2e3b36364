# `goreleaser release --clean` at a tag, or with --snapshot anywhere. It publishes nothing.
version: 2
project_name: kith
dist: dist/release
before:
  hooks:
    - go run ./cmd/internal/manual dist/extra
builds:
  - main: ./cmd/kith
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X kith/cmd/internal/build.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, windows_amd64, windows_arm64, darwin_amd64, darwin_arm64]
archives:
  - format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*.md
      - {src: dist/extra/man/*, dst: man, strip_parent: true}
      - {src: dist/extra/completions/*, dst: completions, strip_parent: true}
nfpms:
  - formats: [deb]
    description: peer-to-peer memory for AI agents
    maintainer: kith
    license: Apache-2.0
    section: utils
    recommends: [ca-certificates]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/kith/copyright}
      - {src: docs/*.md, dst: /usr/share/doc/kith/}
      - {src: dist/extra/man/*, dst: /usr/share/man/man1/}
      - {src: dist/extra/completions/kith.bash, dst: /usr/share/bash-completion/completions/kith}
      - {src: dist/extra/completions/_kith, dst: /usr/share/zsh/vendor-completions/_kith}
      - {src: dist/extra/completions/kith.fish, dst: /usr/share/fish/vendor_completions.d/kith.fish}
checksum:
  name_template: SHA256SUMS
snapshot:
  version_template: "{{ incpatch .Version }}-0.{{ .Timestamp }}"
changelog:
  disable: true
release:
  disable: true
