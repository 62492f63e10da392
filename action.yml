name: crosshook
description: Checks that the agents' wiring matches crosshook.toml, and that the policy passes its own checks.
inputs:
  repo:
    description: The folder that holds crosshook.toml.
    default: .
  require:
    description: >-
      Packs that must be there, unedited and enforced, with commas or line breaks between them. Each is NAME[@REV] or
      SOURCE[@REV], and a later version tag meets REV too.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        REPO: ${{ inputs.repo }}
        REQUIRE: ${{ inputs.require }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/crosshook"
        bin="$RUNNER_TEMP/crosshook/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/crosshook/Scripts"
        "$bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        "$bin/crosshook" sync --check --repo "$REPO" ${REQUIRE:+"--require=$REQUIRE"}
        "$bin/crosshook" verify --checks-only --repo "$REPO"
