# Builds each installer on its own system, installs it and runs the self-check.
# A tag such as v0.1.0 also drafts a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  installer:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, since a build needs a C library at least as new as its builder's.
        os: [ubuntu-22.04, windows-2022, macos-14]
        flavour: [cpu, cuda]
        exclude:
          - { os: macos-14, flavour: cuda }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the system libraries
        if: runner.os == 'Linux'
        run: |
          sudo .ci/system-libraries
          # The CUDA flavour needs the room.
          sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build
        run: python packaging/build.py ${{ matrix.flavour == 'cuda' && '--cuda' || '' }}

      - name: Check the .deb
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/*.deb
          xvfb-run -a caseway-desktop --self-check
      - name: Check the Windows installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Get-ChildItem dist/*.zip | Expand-Archive -DestinationPath unpacked
          $setup = Get-Item dist/*setup.exe, unpacked/*/*setup.exe -ErrorAction Ignore
          Start-Process $setup.FullName /S -Wait
          & "$env:LOCALAPPDATA/Programs/Caseway/caseway-desktop.exe" --self-check | Out-Host
          exit $LASTEXITCODE
      - name: Check the disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -mountpoint mounted
          mounted/Caseway.app/Contents/MacOS/caseway-desktop --self-check

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}-${{ matrix.flavour }}
          path: dist/
          compression-level: 0

  wheel:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo .ci/system-libraries
      - run: python packaging/try_pip.py
      - run: python -m pip wheel --no-deps --wheel-dir dist .
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/

  release:
    if: github.ref_type == 'tag'
    needs: [installer, wheel]
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
          # A release takes no file of 2 GiB or more.
          find . -type f -size +2000M -exec split -d -a 1 -b 2000M {} {}.part \; -delete
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes -- *
