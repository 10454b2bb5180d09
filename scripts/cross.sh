# shellcheck shell=bash
# Sourced by the other scripts: building for other systems, and running under Wine.

WINDOWS=x86_64-pc-windows-gnu
# shellcheck disable=SC2034
MACOS=aarch64-apple-darwin

# Prints the folder of the standard library's source. conda-forge has it where rustup cannot fetch it.
rust_source() {
  local own=lib/rustlib/src/rust/library
  if [[ -d $(rustc --print sysroot)/$own ]]; then
    echo "$(rustc --print sysroot)/$own"
    return
  fi
  [[ -d target/cross/src/$own ]] ||
    micromamba create --quiet --yes --no-deps --prefix "$PWD/target/cross/src" --channel conda-forge \
      "rust-src=$(rustc --version | cut -d' ' -f2)" >/dev/null
  echo "$PWD/target/cross/src/$own"
}

# Builds the standard library for the target $1 into the sysroot $2.
build_std() {
  local work=target/cross/std
  mkdir -p "$work/src"
  printf '[package]\nname = "none"\nedition = "2024"\n[workspace]\n' >"$work/Cargo.toml"
  : >"$work/src/lib.rs"
  echo "Building the standard library for $1" >&2
  RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$(rust_source) __CARGO_DEFAULT_LIB_METADATA=cross \
    cargo build --quiet --release --manifest-path "$work/Cargo.toml" --target "$1" -Zbuild-std=std,panic_unwind,test
  mkdir -p "$2/lib/rustlib/$1/lib"
  cp "$work/target/$1"/release/deps/*.{rlib,rmeta} "$2/lib/rustlib/$1/lib"
}

# Makes `cargo --target $1` work: by rustup if it can, else with a standard library built here.
need_target() {
  local sysroot=$PWD/target/cross/$1 variable=CARGO_TARGET_${1//-/_}_RUSTFLAGS
  if [[ ! -d $sysroot ]]; then
    [[ -d $(rustc --print target-libdir --target "$1") ]] && return
    RUSTUP_MAX_RETRIES=0 timeout 120 rustup target add "$1" 2>/dev/null && return
    build_std "$1" "$sysroot"
  fi
  export "${variable^^}=--sysroot $sysroot ${2:-}"
}

need_windows() {
  need_packages gcc-mingw-w64-x86-64-win32
  need_target "$WINDOWS"
}

# A linter needs no object code, so the C parts of dependencies are skipped, and with them Apple's SDK.
lint_for() {
  local target=$1 skip=$PWD/scripts/no-cc
  shift
  need_target "$target"
  [[ $target == "$WINDOWS" ]] && need_windows
  CC_aarch64_apple_darwin=$skip AR_aarch64_apple_darwin=$skip cargo clippy --locked --target "$target" "$@" -- --deny warnings
}

# Sets up a Wine of our own, and has Cargo run Windows programs with it.
need_wine() {
  need_packages wine wine64
  export WINEPREFIX=$PWD/target/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LANG=C.UTF-8
  export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
  # The snapshot tests would ask Cargo, which Wine lacks.
  export INSTA_WORKSPACE_ROOT=Z:$PWD
  local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [[ -f $library ]] && return
  DISPLAY='' wineboot --init 2>/dev/null
  wineserver --wait
  # Wine 8 lacks the one function by which Rust gets random numbers.
  [[ -f $library ]] || x86_64-w64-mingw32-gcc -shared -o "$library" -xc - -ladvapi32 <<<'
    int SystemFunction036(void *, unsigned long);
    __declspec(dllexport) int ProcessPrng(void *data, unsigned long long size) { SystemFunction036(data, size); return 1; }'
}

# Gives Wine's display the scale $1, in percent.
wine_scale() {
  DISPLAY='' wine reg add 'HKCU\Control Panel\Desktop' /v LogPixels /t REG_DWORD /d $(($1 * 96 / 100)) /f >/dev/null
  wineserver --kill || true
}
