name: schedlint
description: Find the pods that will be refused or stay Pending, before kubectl apply
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: Files and folders to check, one a line. By default, the working directory.
  inventory:
    description: Files that describe the cluster, one a line.
  config:
    description: The configuration, in place of the nearest .schedlint.yaml.
  target:
    description: Check only these targets, one a line.
  namespace:
    description: The namespace of objects that name none.
  kubernetes-version:
    description: Such as 1.34, in place of the inventory's.
  survive:
    description: Also lose each node, zone or other domain. One of node, zone or a label key a line.
  peak:
    description: Judge with every autoscaler at its maximum (true or false). By default, as the configuration says.
  select:
    description: Run only these rules, separated by commas.
  ignore:
    description: Do not run these rules, separated by commas.
  fail-on:
    description: The lowest severity that fails the step (error, warning or note). By default, warning.
  fail-on-unchecked:
    description: Also fail if anything that may make pods got no verdict (true or false). By default, as the configuration says.
  baseline:
    description: Leave out the findings that this file records.
  since:
    description: Judge the change from this branch, tag or commit, which the checkout must have. Only what is new fails.
  allow-remote:
    description: Fetch on demand what the cache lacks (true or false). By default, as the configuration says.
  fetch:
    description: Run `schedlint fetch` before the check (true or false).
    default: "false"
  cache:
    description: With fetch, keep what was fetched between runs (true or false).
    default: "true"
  verbose:
    description: Also show notes, repeats, skipped files and what was not checked.
    default: "false"
  sarif-file:
    description: Also write SARIF to this file, whose name ends in .sarif or .sarif.json.
  working-directory:
    description: The folder to run in. The other paths are relative to it.
    default: .
  python:
    description: Python 3.10 or later, as a command or a path.
    default: python3

outputs:
  errors:
    description: The number of errors.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.check.outputs.warnings }}

# Inputs reach the shell only through the environment.
# -I keeps Python from importing modules out of the repository that is being checked.
runs:
  using: composite
  steps:
    - id: install
      name: Install schedlint
      shell: bash
      env:
        INPUT_PYTHON: ${{ inputs.python }}
      run: |
        venv="$(mktemp -d "$RUNNER_TEMP/schedlint.XXXXXX")"
        "$INPUT_PYTHON" -I -m venv "$venv"
        "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$venv/bin/python" >> "$GITHUB_OUTPUT"
        "$venv/bin/python" -I -m schedlint.report.action cache
    - id: restore
      name: Restore what was fetched before
      if: inputs.fetch == 'true' && inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.install.outputs.cache }}
        key: schedlint-${{ github.job }}-${{ hashFiles('**/*.yaml', '**/*.yml', '**/Chart.lock') }}
        restore-keys: schedlint-${{ github.job }}-
    - id: fetch
      name: Fetch remote charts and repositories
      if: inputs.fetch != 'false'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SCHEDLINT_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_INVENTORY: ${{ inputs.inventory }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_KUBERNETES_VERSION: ${{ inputs.kubernetes-version }}
      run: |
        "$SCHEDLINT_PYTHON" -I -m schedlint.report.action fetch
    # Before the check, since findings fail the job, and a failed job saves no cache by itself.
    - id: save
      name: Keep what was fetched
      if: steps.fetch.outputs.fetched > 0 && inputs.cache == 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.install.outputs.cache }}
        key: ${{ steps.restore.outputs.cache-primary-key }}
    - id: check
      name: Run schedlint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SCHEDLINT_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_INVENTORY: ${{ inputs.inventory }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_KUBERNETES_VERSION: ${{ inputs.kubernetes-version }}
        INPUT_SURVIVE: ${{ inputs.survive }}
        INPUT_PEAK: ${{ inputs.peak }}
        INPUT_SELECT: ${{ inputs.select }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_UNCHECKED: ${{ inputs.fail-on-unchecked }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ALLOW_REMOTE: ${{ inputs.allow-remote }}
        INPUT_VERBOSE: ${{ inputs.verbose }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        "$SCHEDLINT_PYTHON" -I -m schedlint.report.action
