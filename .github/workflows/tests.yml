name: Tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # Mondays
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  # What a student gets: start.py and the pins, on the oldest and newest supported Python.
  pinned:
    if: github.event_name != 'schedule'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # The tests run the released lessons, from history.
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install and check the set-up
        run: python start.py doctor
      - name: Tests, with every lesson
        run: python start.py test
      - name: Install from a wheel
        run: python start.py test -m slow tests/test_packaging.py
      - name: Linters
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: |
          .venv/bin/ruff check .
          .venv/bin/ruff format --check .
          .venv/bin/mypy
          .venv/bin/lint-imports

  # The newest releases that pyproject.toml allows. A failure here is early warning, as of a change in LangChain.
  unpinned:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # The tests run the released lessons, from history.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - name: Drop the pins and resolve afresh, for this run only
        run: |
          python -m pip install uv
          uv pip compile --quiet --upgrade --universal --python-version 3.11 --extra dev --extra hub \
            --group installer --no-annotate pyproject.toml -o requirements.txt
          git diff --unified=0 requirements.txt | sed -n 's/^+\([a-z]\)/- \1/p' | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Tests, with every lesson
        run: python start.py test
