name: Toolchain
description: Gives a bare Debian container make, the compilers and CUDA 12 from conda-forge.

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        apt-get update -qq
        apt-get install -qq --no-install-recommends ca-certificates make
        scripts/install-missing build python
    - uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
        init-shell: none
        generate-run-shell: false
    - shell: bash
      run: |
        scripts/install-cuda /opt/cuda
        echo CUDACXX=/opt/cuda/bin/nvcc >>"$GITHUB_ENV"
