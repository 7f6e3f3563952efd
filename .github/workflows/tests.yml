name: tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
env:
  CARGO_PROFILE_DEV_DEBUG: 0
  INSTA_UPDATE: "no"
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The tests build their projects with no network.
      - run: cargo fetch --locked
      - run: cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
      - run: cargo test --locked --no-fail-fast
      - name: Python and Node
        if: ${{ !cancelled() }}
        run: cargo test --locked --test foreign
      - name: C
        if: ${{ !cancelled() && runner.os != 'Windows' }}
        run: cargo test --locked --test c --test port
