name: brakebench

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/brakebench
          key: brakebench-@VERSION@-${{ runner.os }}-${{ runner.arch }}-${{ vars.BRAKEBENCH_GIT }}

      # To install from a git repository, put its address in the repository variable BRAKEBENCH_GIT.
      - name: Install brakebench
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          BRAKEBENCH_GIT: ${{ vars.BRAKEBENCH_GIT }}
        run: cargo install --locked brakebench --version @VERSION@ ${BRAKEBENCH_GIT:+--git "$BRAKEBENCH_GIT"}

      - name: Test the controller
        run: make test

      - name: Publish the JUnit results
        if: ${{ !cancelled() }}
        uses: test-summary/action@v2
        with:
          paths: brakebench-out/junit.xml

      - name: Publish the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: brakebench-report
          path: brakebench-out/
