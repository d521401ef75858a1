# Checks a pull request against its base. Copy it to .github/workflows in your own project, and
# change SUITE, the Build step and the two specs. This one is for a checkout of llvm-project.
name: Conformance

on:
  pull_request:
    paths: # The drivers, and what they are built on.
      - mlir/include/mlir/IR/**
      - mlir/include/mlir/Interfaces/**
      - mlir/include/mlir/Rewrite/**
      - mlir/include/mlir/Transforms/**
      - mlir/lib/IR/**
      - mlir/lib/Interfaces/**
      - mlir/lib/Rewrite/**
      - mlir/lib/Transforms/Utils/**

permissions:
  contents: read

concurrency:
  group: conformance-${{ github.ref }}
  cancel-in-progress: true

env:
  SUITE: ${{ vars.MLIR_CONFORMANCE_SOURCE }} # What pip installs: a git URL, or a path.
  HEAD_IMPL: mlir:head/build
  BASE_IMPL: mlir:base/build
  CCACHE_MAXSIZE: 2G

jobs:
  against-base:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
        with:
          path: head
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Install
        run: |
          apt-get update -q
          apt-get install -qy --no-install-recommends ccache ninja-build
          pip install "$SUITE" "cmake>=3.31" # Debian's CMake is too old for LLVM 24.
      - name: Restore the compiler's cache
        uses: actions/cache/restore@v6
        with:
          path: .ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - name: Build
        run: |
          export CCACHE_DIR="$PWD/.ccache"
          for tree in base head; do
            # With paths relative to each tree, the head reuses the objects of the base.
            export CCACHE_BASEDIR="$PWD/$tree"
            cmake -S "$tree/llvm" -B "$tree/build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
              -DLLVM_ENABLE_PROJECTS=mlir -DLLVM_ENABLE_ASSERTIONS=ON -DLLVM_TARGETS_TO_BUILD=host \
              -DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
            ninja -C "$tree/build" MLIRTransformUtils MLIRParser MLIRFuncDialect
          done
      - name: Store the compiler's cache, even if the fuzzer goes on to fail
        uses: actions/cache/save@v6
        with:
          path: .ccache
          key: ccache-${{ github.sha }}
      # A change that removes a capability on purpose needs `--accept-loss NAME` here.
      - name: Fuzz
        run: >-
          mlir-conformance fuzz --impl "$HEAD_IMPL" --baseline "$BASE_IMPL" --seconds 300
          --seed "$GITHUB_RUN_ID"
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('conformance-out/report.json') != '' }}
        run: |
          mlir-conformance report conformance-out || true
          # GitHub drops a summary of more than 1 MiB. The artifact has the whole report.
          head -c 1000000 conformance-report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: report
          path: conformance-report
          overwrite: true
