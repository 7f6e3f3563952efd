# Make this job a required check, and protect this file. To approve a change to the verifier, put the
# hash that `cargo oracle approve` prints in the repository's variable ORACLE_APPROVED.
name: oracle
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      # Before the checkout, whose cargo settings could choose what is installed.
      - run: cargo install cargo-oracle --version @VERSION@ --locked
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
          submodules: @SUBMODULES@
      - run: cargo-oracle check --base "$BASE" --approved "$APPROVED" --time 50m --format github
        working-directory: @FOLDER@
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
          APPROVED: ${{ vars.ORACLE_APPROVED }}
