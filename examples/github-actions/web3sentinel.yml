# Copy to .github/workflows/. Pull requests are gated by rules alone, with no model and no model key.
name: web3sentinel

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: npm ci
      - name: Install web3sentinel
        env:
          # A repository variable: what pip should install, such as git+URL@COMMIT.
          SOURCE: ${{ vars.WEB3SENTINEL_SOURCE }}
        run: |
          pip install "${SOURCE:?Set the repository variable WEB3SENTINEL_SOURCE}"
          web3sentinel doctor --fix

      - name: Gate the pull request
        if: github.event_name == 'pull_request'
        run: web3sentinel run --no-model
      - name: Check that no test was weakened
        if: ${{ github.event_name == 'pull_request' && !cancelled() }}
        run: web3sentinel audit-diff HEAD^1..HEAD

      - name: Run with the model stages
        if: github.event_name != 'pull_request'
        env:
          QA_PROVIDER: ${{ vars.QA_PROVIDER }}
          QA_MODEL: ${{ vars.QA_MODEL }}
          VISION_MODEL: ${{ vars.VISION_MODEL }}
          QA_API_KEY: ${{ secrets.QA_API_KEY }}
        run: web3sentinel run --repo .

      - name: Show the report
        if: ${{ !cancelled() && hashFiles('.web3sentinel/run/report.md') != '' }}
        run: cat .web3sentinel/run/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: web3sentinel
          path: .web3sentinel/run
          include-hidden-files: true
