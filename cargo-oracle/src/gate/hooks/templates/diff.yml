  # To change behaviour on purpose, add the `Oracle-Accept` line of the finding to a commit's message.
  diff:
    # A merge queue may squash those lines away.
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - run: @INSTALL@
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
          lfs: true
          submodules: @SUBMODULES@
      # A pull request is checked out as a merge into its base.
      - working-directory: @FOLDER@
