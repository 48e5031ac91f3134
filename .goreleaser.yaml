version: 2
project_name: kval-lint

builds:
  - main: ./cmd/kval-lint
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/kval-lint/kval-lint/driver.version={{ .Tag }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

# .github/action/install.sh relies on these names, and on .tar.gz for every system.
archives:
  - formats: [tar.gz]
    name_template: "kval-lint_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
checksum:
  name_template: checksums.txt
  algorithm: sha256

release:
  prerelease: auto
