name: Wheel

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # The container's glibc sets the oldest that the wheel runs with.
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain
      - run: scripts/build-wheel -DHEDGEROW_CUDA=ON
        env:
          AUDITWHEEL_PLAT: manylinux_2_34_x86_64 # Fails if it would not run on RHEL 9.
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*.whl
          if-no-files-found: error

  # In a container without the compilers and libraries that built it.
  check:
    needs: build
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: wheel
          path: dist
      - run: scripts/install-missing python
      - run: scripts/check-install dist/*.whl
