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
