name: brakebench

# Set these repository variables, under Settings > Secrets and variables > Actions:
#   BRAKEBENCH_GIT  the address of the git repository that you take brakebench from (required)
#   BRAKEBENCH_REV  a commit or tag in it that has version @VERSION@ (default: its newest commit)

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      BRAKEBENCH_GIT: ${{ vars.BRAKEBENCH_GIT }}
      BRAKEBENCH_REV: ${{ vars.BRAKEBENCH_REV }}
    steps:
      - name: Check that brakebench has an address
        run: |
          if [ -z "$BRAKEBENCH_GIT" ]; then
            echo "::error::Set the repository variable BRAKEBENCH_GIT to the address of the git repository that you take brakebench from."
            exit 1
          fi

      - uses: actions/checkout@v4

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/brakebench
          key: brakebench-@VERSION@-${{ runner.os }}-${{ runner.arch }}-${{ vars.BRAKEBENCH_GIT }}-${{ vars.BRAKEBENCH_REV }}

      - name: Install Rust and brakebench
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup toolchain install @RUST_VERSION@ --profile minimal
          cargo +@RUST_VERSION@ install --locked --git "$BRAKEBENCH_GIT" ${BRAKEBENCH_REV:+--rev "$BRAKEBENCH_REV"} --version @VERSION@ brakebench

      - name: Test the controller
        run: make test

      - name: Publish the summary
        if: ${{ !cancelled() }}
        run: cat brakebench-out/summary.md >> "$GITHUB_STEP_SUMMARY"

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
