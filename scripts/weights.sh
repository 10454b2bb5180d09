# shellcheck shell=bash
# Sourced by the other scripts, after packages.sh. Gets the OCR weights and checks their hashes, and builds the
# weights that name icons.

WEIGHTS_LIST=crates/vision-models/ocr-weights.txt

# Whether the folder holds both files, undamaged.
has_weights() {
  local hash place
  while read -r hash _ place; do
    echo "$hash  $1/${place##*/}" | sha256sum --check --status 2>/dev/null || return 1
  done <"$WEIGHTS_LIST"
}

# Fills the folder from the model hub at the address that follows.
weights_from_hub() {
  local place
  while read -r _ _ place; do
    curl --fail --silent --show-error --location --connect-timeout 20 --create-dirs --output "$1/${place##*/}" "$2/$place" || return 1
  done <"$WEIGHTS_LIST"
  has_weights "$1"
}

# Fills the folder from the same publisher's Python package.
weights_from_wheel() {
  python3 -m pip --version >/dev/null 2>&1 || need_packages python3-pip
  need_packages unzip
  echo "Taking the OCR weights from rapidocr 3.10.0 into $1" >&2
  python3 -m pip download --quiet --disable-pip-version-check --no-deps --dest "$1" rapidocr==3.10.0
  unzip -qoj "$1"/rapidocr-*.whl 'rapidocr/models/PP-OCRv6_*_small.onnx' -d "$1"
  rm "$1"/rapidocr-*.whl
  has_weights "$1"
}

# Fills the folder from that package, unless the weights are there already.
need_weights() {
  has_weights "$1" || weights_from_wheel "$1"
}

# Installs the Python packages that draw icons and train on them, into target/icon-python.
need_icon_python() {
  need_python target/icon-python numpy==2.4.6 pillow==13.0.0 resvg-py==0.5.0
}

# Builds icon-names.bin in the folder, unless the one there is whole and was built from the present sources.
need_icon_names() {
  local file=$1/icon-names.bin sets
  sha256sum packaging/icon_names/*.* "$file" 2>/dev/null | cut -c -64 | cmp --silent - "$file.hashes" && return
  mapfile -t sets <packaging/icon_names/sets.txt
  command -v npm >/dev/null || need_packages nodejs npm
  need_npm target/icon-sets "${sets[@]}"
  need_icon_python
  echo "Training $file, which takes a minute or two" >&2
  mkdir -p "$1"
  # With one thread, the result does not depend on the number of cores.
  OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTHONPATH=packaging \
    target/icon-python/bin/python -B -m icon_names target/icon-sets/node_modules "$file" || return
  sha256sum packaging/icon_names/*.* "$file" | cut -c -64 >"$file.hashes"
}
