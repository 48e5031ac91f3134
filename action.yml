name: kval-lint
description: Find what the API server, kustomize, Helm, Argo CD, Flux or Terraform would reject or silently ignore.
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: What to report on, separated by spaces or one to a line.
    default: ./...
  working-directory:
    description: The folder that paths, config and args are relative to.
    default: .
  kubernetes-version:
    description: The Kubernetes version to check against, such as "1.34".
  config:
    description: The configuration file, if it is not where kval-lint looks for it.
  fail-on:
    description: The lowest level that fails the job (error, warning, note or none).
  fetch:
    description: Whether to download the remote charts, bases and schemas that the repository names.
    default: "false"
  cache:
    description: Whether to keep what fetch downloads for later runs.
    default: "true"
  only-new:
    description: Whether to leave out the findings that the base of the pull request or push already has.
    default: "false"
  compare:
    description: Whether to check a pull request as an update of its merge base, and show in the summary what it changes.
    default: "true"
  upload-sarif:
    description: "Whether to upload to code scanning, which needs the permission security-events: write."
    default: "false"
  category:
    description: The code scanning category, to keep two uses of the action apart.
  args:
    description: Further flags, separated by spaces or one to a line.

outputs:
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.lint.outputs.sarif }}
  errors:
    description: The number of errors.
    value: ${{ steps.lint.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.lint.outputs.warnings }}
  notes:
    description: The number of notes.
    value: ${{ steps.lint.outputs.notes }}

runs:
  using: composite
  steps:
    - name: Install the matching release
      id: release
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}

    - name: Install Go
      if: steps.release.outputs.needs-go == 'true'
      uses: actions/setup-go@v7
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build from the action's own source
      id: build
      if: steps.release.outputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh"
      env:
        INSTALLED_GO: ${{ steps.release.outputs.needs-go }}

    - name: Choose a folder for downloads
      id: cache
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/cache.sh"
      env:
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}

    - name: Restore earlier downloads
      id: restore
      if: steps.cache.outputs.dir != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.cache.outputs.dir }}
        key: ${{ steps.cache.outputs.prefix }}
        restore-keys: ${{ steps.cache.outputs.prefix }}

    - name: Run kval-lint
      id: lint
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/lint.sh"
      working-directory: ${{ inputs.working-directory }}
      env:
        BINARY: ${{ steps.release.outputs.binary || steps.build.outputs.binary }}
        BASE_COMMIT: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        MERGE_TARGET: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        CACHE_DIR: ${{ steps.cache.outputs.dir }}
        CACHE_PREFIX: ${{ steps.cache.outputs.prefix }}
        RESTORED_KEY: ${{ steps.restore.outputs.cache-matched-key }}
        REPOSITORY_IS_PRIVATE: ${{ github.event.repository.private }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_KUBERNETES_VERSION: ${{ inputs.kubernetes-version }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_ONLY_NEW: ${{ inputs.only-new }}
        INPUT_COMPARE: ${{ inputs.compare }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}
        INPUT_ARGS: ${{ inputs.args }}

    - name: Save the downloads
      if: steps.lint.outputs.cache-key != ''
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.cache.outputs.dir }}
        key: ${{ steps.lint.outputs.cache-key }}

    - name: Upload to code scanning
      if: inputs.upload-sarif == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.lint.outputs.sarif }}
        checkout_path: ${{ steps.lint.outputs.root }}
        category: ${{ inputs.category }}

    - name: Fail on findings
      if: steps.lint.outputs.failed == 'true'
      shell: bash
      run: |
        echo "kval-lint failed; the job summary lists the findings."
        exit 1
