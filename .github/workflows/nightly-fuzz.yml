# To use this in your own project, change the two Install steps, IMPL and KNOWN.
name: Nightly fuzz

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  IMPL: mlir
  KNOWN: mlir

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v7
      - name: Install
        run: |
          apt-get update -q
          apt-get install -qy --no-install-recommends libmlir-22-dev llvm-22-dev mlir-22-tools
          pip install . "cmake>=3.31"
      - name: Restore earlier findings, which are replayed first
        uses: actions/cache/restore@v6
        with:
          path: conformance-out/findings
          key: findings-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: findings-${{ matrix.shard }}-
      - name: Fuzz
        run: >-
          mlir-conformance fuzz --impl "$IMPL" --known "$KNOWN" --seconds 1800
          --seed "$GITHUB_RUN_ID" --shard "$SHARD"
      - name: Store the findings
        if: always() && hashFiles('conformance-out/findings/*') != ''
        uses: actions/cache/save@v6
        with:
          path: conformance-out/findings
          key: findings-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: conformance-out
          overwrite: true

  merge:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v7
      - name: Install
        run: pip install .
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - name: Merge, and fail unless every shard is there once
        run: mlir-conformance report shards/*
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('conformance-report/summary.md') != '' }}
        # GitHub drops a summary of more than 1 MiB. The artifact has the whole report.
        run: head -c 1000000 conformance-report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: report
          path: conformance-report
          overwrite: true
