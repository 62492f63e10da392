name: Weekly evidence check

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency: weekly-evidence

defaults:
  run:
    shell: bash

jobs:
  # This job runs releases that nobody has reviewed, so it is given no token.
  look:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Allow user namespaces, for a network with loopback alone
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: pip install -e .
      - run: scripts/weekly-check look reports | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports

  every-live-test:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow user namespaces, for a network with loopback alone
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
        env:
          CROSSHOOK_LIVE: all

  ask:
    needs: look
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install -e .
      - uses: actions/download-artifact@v8
        with:
          name: reports
          path: reports
      - run: scripts/weekly-check ask reports
        env:
          GITHUB_TOKEN: ${{ github.token }}
