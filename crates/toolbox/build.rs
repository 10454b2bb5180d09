//! Compresses the languages' catalogues, which are built into the program.

use std::path::Path;
use std::{env, fs, io};

use flate2::Compression;
use flate2::write::DeflateEncoder;

fn compress(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        let mut encoder = DeflateEncoder::new(fs::File::create(to)?, Compression::best());
        io::copy(&mut fs::File::open(from)?, &mut encoder)?;
        return encoder.finish().map(drop);
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        compress(&from.join(&name), &to.join(&name))
    })
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=locales");
    let folder = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("locales");
    // An earlier build may have had other languages.
    let _ = fs::remove_dir_all(&folder);
    compress(Path::new("locales"), &folder)
}
