# shellcheck shell=bash
# Sourced by the other scripts.

# What building Deskhand and running a private desktop with an editor on it take.
# shellcheck disable=SC2034
BASE_PACKAGES=(build-essential xvfb openbox dbus at-spi2-core mousepad adwaita-icon-theme fonts-dejavu-core fonts-noto-cjk)

# Installs those of the named Debian packages that are missing, and says so first.
need_packages() {
  local missing=() package as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed for you. It needs the likes of: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing system packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Exports DESKHAND_PROGRAM. Unless that names a program already, it is a debug build, which is brought up to date.
need_deskhand() {
  if [[ -z ${DESKHAND_PROGRAM:-} ]]; then
    cargo build --quiet --locked --package deskhand
    DESKHAND_PROGRAM=$(realpath "${CARGO_TARGET_DIR:-target}/debug/deskhand")
  fi
  export DESKHAND_PROGRAM
}

# Installs the named npm packages, each with its version, into the folder $1.
need_npm() {
  local folder=$1
  shift
  [[ $(cat "$folder/installed" 2>/dev/null) == "$*" ]] && return
  echo "Installing into $folder: $*" >&2
  npm install --silent --no-save --no-package-lock --ignore-scripts --prefix "$folder" "$@"
  echo "$*" >"$folder/installed"
}

# The same for Python packages, in a virtual environment at $1.
need_python() {
  local folder=$1
  shift
  [[ $(cat "$folder/installed" 2>/dev/null) == "$*" ]] && return
  echo "Installing into $folder: $*" >&2
  python3 -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
  echo "$*" >"$folder/installed"
}

# The same, by micromamba, for conda-forge's packages, whose programs are then on the path.
need_conda() {
  local folder=$PWD/$1
  shift
  PATH=$folder/bin:$PATH
  [[ $(cat "$folder/installed" 2>/dev/null) == "$*" ]] && return
  echo "Installing into $folder: $*" >&2
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" >/dev/null
  echo "$*" >"$folder/installed"
}

# Puts a Node of at least the major version $1, up to 22, on the path. Debian 12 has only 18.
need_node() {
  command -v npm >/dev/null || need_packages nodejs npm
  (($(node --print 'parseInt(process.versions.node)') >= $1)) && return
  if command -v micromamba >/dev/null; then
    need_conda target/node "nodejs>=$1"
  else
    need_npm target/npm-node "node-$(node --print 'process.platform + "-" + process.arch')@22.21.0"
    PATH=$PWD/target/npm-node/node_modules/.bin:$PATH
  fi
}

# Puts a `chromium` that starts Google Chrome on the path, from the folder $1. Ubuntu's own Chromium is a snap, which
# cannot reach a private desktop.
need_chrome_as_chromium() {
  if ! command -v google-chrome >/dev/null; then
    echo "The browser tests need Google Chrome here. Install its .deb package, and run this again." >&2
    return 1
  fi
  mkdir -p "$1"
  printf '#!/bin/sh\nexec google-chrome --class=chromium "$@"\n' >"$1/chromium"
  chmod +x "$1/chromium"
  PATH=$PWD/$1:$PATH
}
