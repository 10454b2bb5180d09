//! Content hashes.

/// The first 128 bits of the SHA-256 of `content`. The hash is cryptographic so that nobody can craft a collision.
pub fn digest(content: &[u8]) -> u128 {
    let digest = ring::digest::digest(&ring::digest::SHA256, content);
    digest.as_ref().first_chunk().copied().map_or(0, u128::from_be_bytes)
}

/// The [`digest`], in 32 hex digits.
pub fn fingerprint(content: impl AsRef<[u8]>) -> String {
    format!("{:032x}", digest(content.as_ref()))
}
