---
name: Test

"on":
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the packages that the labs need
        run: |
          sudo apt-get update
          sudo apt-get install -y mariadb-server-core mariadb-client-core golang-go golang-github-vmware-govmomi-dev
      - run: make test
