# Checks a pull request against its base. Copy it to .github/workflows in your own project, and
# change SUITE, the Build step and the two specs. This one is for a checkout of llvm-project.
name: Conformance

on:
  pull_request:

permissions:
  contents: read

env:
  SUITE: ${{ vars.MLIR_CONFORMANCE_SOURCE }} # What pip installs: a git URL, or a path.
  HEAD_IMPL: mlir:head/build
  BASE_IMPL: mlir:base/build

jobs:
  against-base:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          path: head
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Install
        run: |
          apt-get update -q
          apt-get install -qy --no-install-recommends cmake ninja-build
          pip install "$SUITE"
      - name: Build
        run: |
          for tree in base head; do
            cmake -S "$tree/llvm" -B "$tree/build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
              -DLLVM_ENABLE_PROJECTS=mlir -DLLVM_ENABLE_ASSERTIONS=ON -DLLVM_TARGETS_TO_BUILD=host
            ninja -C "$tree/build" MLIRTransformUtils MLIRParser MLIRFuncDialect
          done
      - name: Fuzz
        run: >-
          mlir-conformance fuzz --impl "$HEAD_IMPL" --baseline "$BASE_IMPL" --seconds 300
          --seed "$GITHUB_RUN_ID"
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('conformance-out/report.json') != '' }}
        run: |
          mlir-conformance report conformance-out || true
          cat conformance-report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: conformance-report
          overwrite: true
