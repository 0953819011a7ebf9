name: web3sentinel
description: Explore a dApp on anvil, upload what is found to code scanning, and keep one comment on the pull request.
inputs:
  arguments:
    description: More arguments for `web3sentinel run`, split as a shell would, with no expansion.
    default: ""
  working-directory:
    description: The folder with web3sentinel.toml.
    default: .
  token:
    description: It needs `pull-requests` and `security-events` as `write`.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install web3sentinel
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/web3sentinel"
        "$RUNNER_TEMP/web3sentinel/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/web3sentinel/bin/web3sentinel" doctor --fix
    - name: Fetch the base branch's last report
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/web3sentinel-base
        key: web3sentinel-${{ github.job }}-${{ github.event.pull_request.base.sha || github.event.before }}
        restore-keys: web3sentinel-${{ github.job }}-
    - id: run
      name: Run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/action/run.sh"'
    - name: Keep the report for pull requests to compare with
      if: github.event_name == 'push' && steps.run.outputs.reported
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/web3sentinel-base
        key: web3sentinel-${{ github.job }}-${{ github.sha }}
    - if: steps.run.outputs.reported
      uses: actions/upload-artifact@v7
      with:
        name: web3sentinel-${{ github.job }}-${{ strategy.job-index }}
        path: ${{ runner.temp }}/web3sentinel-run
    - if: steps.run.outputs.reported
      uses: github/codeql-action/upload-sarif@v4
      continue-on-error: true # a private repository may have no code scanning
      with:
        sarif_file: ${{ runner.temp }}/web3sentinel-run/report.sarif
        category: web3sentinel-${{ github.job }}
        token: ${{ inputs.token }}
    - name: Comment
      if: github.event_name == 'pull_request' && steps.run.outputs.reported
      shell: bash
      continue-on-error: true # the token of a fork's pull request cannot write
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: '"$GITHUB_ACTION_PATH/action/comment.sh"'
    - name: Give the verdict
      shell: bash
      env:
        CODE: ${{ steps.run.outputs.code }}
      run: exit "$CODE"
