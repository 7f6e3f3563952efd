# Make the job `gate` a required check, and protect this file. To approve a change to the tests,
# submit an approving review with the hash that `cargo oracle approve` prints, and re-run all jobs.
name: oracle
on: [pull_request, merge_group]
permissions:
  contents: read
  pull-requests: read
jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        index: [@MATRIX@]
    steps:
@STEPS@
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
      - run: @INSTALL@
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: cargo-oracle report shards --format github
