# Fails a pull request that makes the benchmark more than 5% slower, and shows where on the job's page.
# Copy compare-revisions into your repository, and set the two commands.  The runner needs OCaml and mlfilt.
name: speed
on: pull_request
permissions:
  contents: read
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge, and the branch that it goes into
      - run: >
          ./compare-revisions HEAD^1 HEAD 'dune build --profile=release' _build/default/bench/main.exe
          --fail-above=5 >> "$GITHUB_STEP_SUMMARY"
