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
env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runners, since the C library needs a glibc as new as theirs.
          - { os: ubuntu-22.04, systems: linux-x86_64 windows-x86_64 }
          - { os: ubuntu-22.04-arm, systems: linux-aarch64 }
          - { os: windows-11-arm, systems: windows-aarch64 }
          - { os: macos-15, systems: macos-aarch64 macos-x86_64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      SYSTEMS: ${{ matrix.systems }}
      APPLE_IDENTITY: ${{ vars.APPLE_IDENTITY }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y osslsigncode
      - if: runner.os == 'Windows'
        uses: msys2/setup-msys2@v2
        id: msys
        with:
          msystem: CLANGARM64
          pacboy: osslsigncode:p
      - if: runner.os == 'Windows'
        env:
          MSYS_FOLDER: ${{ steps.msys.outputs.msys2-location }}
        run: echo "SIGNING_TOOLS=$(cygpath "$MSYS_FOLDER")/clangarm64/bin" >>"$GITHUB_ENV"
      - if: runner.os == 'macOS'
        run: |
          brew install bash coreutils
          echo "$(brew --prefix coreutils)/libexec/gnubin" >>"$GITHUB_PATH"
      - if: runner.os == 'macOS' && env.APPLE_IDENTITY != ''
        uses: apple-actions/import-codesign-certs@v5
        with:
          p12-file-base64: ${{ secrets.APPLE_P12 }}
          p12-password: ${{ secrets.APPLE_P12_PASSWORD }}
      - run: PATH=$PATH${SIGNING_TOOLS:+:$SIGNING_TOOLS} scripts/release
        env:
          SIGN: packaging/sign
          TIMESTAMP_URL: http://timestamp.digicert.com
          WINDOWS_PFX: ${{ secrets.WINDOWS_PFX }}
          WINDOWS_PFX_PASSWORD: ${{ secrets.WINDOWS_PFX_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: parts
      - run: |
          mkdir dist
          for part in parts/*; do cp "$part"/* dist; done
          cd dist
          rm SHA256SUMS
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./* ../SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
