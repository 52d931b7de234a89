name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: bash .ci/run

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: examples
        name: Check the examples, which have mistakes on purpose
        uses: ./
        continue-on-error: true
        with:
          working-directory: examples
          sarif-file: ${{ runner.temp }}/examples.sarif
      - name: The Action found them
        env:
          OUTCOME: ${{ steps.examples.outcome }}
          ERRORS: ${{ steps.examples.outputs.errors }}
        run: |
          test "$OUTCOME" = failure
          test "$ERRORS" -gt 0
          test -s "$RUNNER_TEMP/examples.sarif"
