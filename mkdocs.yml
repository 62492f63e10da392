site_name: crosshook
site_dir: dist/site
use_directory_urls: false
strict: true
theme:
  name: readthedocs
  highlightjs: false
hooks: [scripts/site_layout.py]
plugins: [search]
markdown_extensions: [pymdownx.superfences]
validation:
  nav: {omitted_files: info}
  links: {anchors: warn, absolute_links: warn, unrecognized_links: warn}
not_in_nav: |
  /docs/agents/
  /examples/
  /tests/
nav:
  - README.md
  - docs/tutorial.md
  - docs/glossary.md
  - How to:
      - docs/how-to/roll-out-a-rule.md
      - docs/how-to/false-alarm.md
      - docs/how-to/hook-does-not-run.md
      - docs/how-to/ci.md
      - docs/how-to/account-for-a-policy.md
      - docs/layers.md
      - docs/adopting.md
      - docs/managed.md
      - docs/existing-hooks.md
      - docs/teams.md
      - docs/migrating.md
  - Writing policy:
      - docs/rules.md
      - docs/patterns.md
      - docs/handlers.md
      - docs/guard.md
      - docs/permissions.md
      - docs/instructions.md
      - docs/parts.md
      - docs/builtins.md
      - docs/redact.md
      - docs/sandbox.md
  - Running it:
      - docs/wiring.md
      - docs/bindings.md
      - docs/status.md
      - docs/stops.md
      - docs/undo.md
      - docs/replay.md
      - docs/audit.md
      - docs/bundles.md
      - docs/evidence.md
  - Reference:
      - docs/reference/cli.md
      - docs/reference/config.md
      - docs/api.md
      - docs/reference/api.md
      - docs/reference/parts.md
      - docs/guard-rules.md
      - docs/matrix.md
      - docs/agents/README.md
      - docs/formats.md
      - docs/platforms.md
      - docs/speed.md
  - The project:
      - CHANGELOG.md
      - SECURITY.md
      - ARCHITECTURE.md
      - CONTRIBUTING.md
      - WITNESSING.md
