# shellcheck shell=bash
# Sourced by scripts/release: wraps a built program in a wheel, an npm package and, for macOS, a bundle.

VERSION=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
SUMMARY='A coding agent that also operates desktop apps, and speaks MCP both ways'
LICENCES=(NOTICE LICENSE-APACHE LICENSE-MIT dist/THIRD-PARTY.txt)

# Wraps the program $2 of the system $1.
wrap() {
  local work=target/wrapping name=deskhand
  [[ $1 == windows-* ]] && name+=.exe
  rm -rf $work
  as_wheel "$@" $name $work/wheel
  as_npm_packages "$@" $name $work/npm
  [[ $1 != macos-* ]] || as_bundle "$@" $work/Deskhand.app
}

# The program is the wheel's one script, so no Python runs when it starts.
as_wheel() {
  local tags info=$4/deskhand-$VERSION.dist-info scripts=$4/deskhand-$VERSION.data/scripts
  case $1 in
    linux-*) tags=("manylinux_2_17_${1#*-}" "musllinux_1_1_${1#*-}") ;;
    windows-x86_64) tags=(win_amd64) ;;
    windows-aarch64) tags=(win_arm64) ;;
    macos-x86_64) tags=(macosx_12_0_x86_64) ;;
    macos-aarch64) tags=(macosx_12_0_arm64) ;;
  esac
  mkdir -p "$info/licenses" "$scripts"
  install "$2" "$scripts/$3"
  cp "${LICENCES[@]}" "$info/licenses"
  printf '%s\n' 'Metadata-Version: 2.4' 'Name: deskhand' "Version: $VERSION" "Summary: $SUMMARY" \
    'License-Expression: MIT OR Apache-2.0' 'Description-Content-Type: text/markdown' '' | cat - README.md >"$info/METADATA"
  printf '%s\n' 'Wheel-Version: 1.0' 'Generator: deskhand' 'Root-Is-Purelib: false' "${tags[@]/#/Tag: py3-none-}" >"$info/WHEEL"
  [[ -d target/wheel ]] || python3 -m pip install --quiet --disable-pip-version-check --target target/wheel wheel==0.48.0
  PYTHONPATH=target/wheel python3 -m wheel pack --dest-dir dist "$4"
}

# npm installs the one package of a system that fits, and `deskhand` starts the program in it.
as_npm_packages() {
  local os=${1%-*} cpu=x64 dist=$PWD/dist
  [[ $1 == *-aarch64 ]] && cpu=arm64
  os=${os/windows/win32} && os=${os/macos/darwin}
  mkdir -p "$4/system"
  install "$2" "$4/system/$3"
  cp "${LICENCES[@]}" "$4/system"
  printf '{"name": "@deskhand/%s", "version": "%s", "license": "MIT OR Apache-2.0", "os": ["%s"], "cpu": ["%s"]}\n' \
    "$os-$cpu" "$VERSION" "$os" "$cpu" >"$4/system/package.json"
  cp -r packaging/npm "$4/launcher"
  cp README.md LICENSE-APACHE LICENSE-MIT "$4/launcher"
  sed "s/0\.0\.0/$VERSION/" packaging/npm/package.json >"$4/launcher/package.json"
  npm pack --silent --pack-destination "$dist" "./$4/system" "./$4/launcher"
}

as_bundle() {
  mkdir -p "$3/Contents/MacOS" "$3/Contents/Resources"
  install "$2" "$3/Contents/MacOS/deskhand"
  install packaging/macos/start "$3/Contents/MacOS"
  cp "${LICENCES[@]}" "$3/Contents/Resources"
  sed "s/0\.0\.0/$VERSION/" packaging/macos/Info.plist >"$3/Contents/Info.plist"
  ${SIGN:-true} "$3"
  ditto -c -k --keepParent "$3" "dist/Deskhand-$1.zip"
}
