name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: ${{ matrix.node }}
      - name: Install the workflow linters
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          go env GOPATH | sed 's|$|/bin|' >> "$GITHUB_PATH"
          pipx install zizmor==1.23.1
      - run: bash .ci/run
