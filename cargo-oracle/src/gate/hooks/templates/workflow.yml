# Make the job `gate` a required check, and protect this file. To approve a change to the tests,
# submit an approving review with the hash that `cargo oracle approve` prints, and re-run all jobs.
name: oracle
on: [pull_request, merge_group]
permissions:
  contents: read
  pull-requests: read
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
@STEPS@
