name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    strategy:
      matrix:
        script: [.ci/run, scripts/test-packages, scripts/test-released --slow]
    runs-on: ubuntu-latest
    # Debian has Chromium, Firefox and Wine as ordinary packages, and the lavapipe that the tests are known to pass on.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # scripts/test-released reads the released commit.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash ${{ matrix.script }}
