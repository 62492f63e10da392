- id: crosshook-sync
  name: crosshook wiring matches crosshook.toml
  entry: crosshook sync --check
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]

- id: crosshook-checks
  name: crosshook policy passes its checks
  entry: crosshook verify --checks-only
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
