name: crosshook
description: Checks that the agents' wiring matches crosshook.toml, and that the policy passes its own checks.
inputs:
  repo:
    description: The folder that holds crosshook.toml.
    default: .
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        REPO: ${{ inputs.repo }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/crosshook"
        "$RUNNER_TEMP/crosshook/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/crosshook/bin/crosshook" sync --check --repo "$REPO"
        "$RUNNER_TEMP/crosshook/bin/crosshook" verify --checks-only --repo "$REPO"
