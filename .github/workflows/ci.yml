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
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-node@2028fbc5c25fe9cf00d9f06a71cc4710d4507903 # v6.0.0
        with:
          node-version: 26
      - name: Install the workflow linters
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          go env GOPATH | sed 's|$|/bin|' >> "$GITHUB_PATH"
          pipx install zizmor==1.23.1
      - run: bash .ci/run
