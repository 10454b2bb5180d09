//! Rebuilds the crate when the page changes, if the page is built into it.

fn main() {
    let reads_from_disk = std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    println!("cargo::rerun-if-changed={}", if reads_from_disk { "build.rs" } else { "page" });
}
