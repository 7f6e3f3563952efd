# Make the job `gate` a required check, and protect this file. To approve a change to the verifier, put
# the hash that `cargo oracle approve` prints in the repository's variable ORACLE_APPROVED.
# Then re-run all jobs: only `gate` has failed, and it would read the same reports again.
name: oracle
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        index: [@MATRIX@]
    steps:
      # Before the checkout, whose cargo settings could choose what is installed.
      - run: cargo install cargo-oracle --version @VERSION@ --locked
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
          submodules: @SUBMODULES@
      # Only the merge has a verdict, and a missing report is UNKNOWN there.
      - run: >-
          cargo-oracle check --base "$BASE" --approved "$APPROVED" --time 50m --format json
          --shard "$INDEX/@SHARDS@" > "$RUNNER_TEMP/shard-$INDEX.json" || true
        working-directory: @FOLDER@
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
          APPROVED: ${{ vars.ORACLE_APPROVED }}
          INDEX: ${{ matrix.index }}
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.index }}
          path: ${{ runner.temp }}/shard-${{ matrix.index }}.json
          overwrite: true
  gate:
    needs: shard
    # A required check that is skipped counts as passed.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - run: cargo install cargo-oracle --version @VERSION@ --locked
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: cargo-oracle report shards --format github
