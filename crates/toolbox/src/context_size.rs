//! How much of the model's context results and tool listings may take.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::MAX_OUTPUT_BYTES;

/// A result shorter than this would be of no use.
const MIN_OUTPUT_BYTES: usize = 2500;
/// The most bytes of the servers' schemas that are sent with each request: about 6,000 tokens.
const MAX_SCHEMA_BYTES: usize = 24_000;
/// The tokens that the prompt, the built-in tools and a few turns need before any server's tools.
const RESERVED_TOKENS: usize = 6000;

/// The size of the caller's context in tokens. It is unlimited until it is set.
pub(crate) struct ContextSize(AtomicUsize);

impl Default for ContextSize {
    fn default() -> Self {
        Self(usize::MAX.into())
    }
}

impl ContextSize {
    pub(crate) fn set(&self, tokens: u64) {
        self.0.store(tokens.try_into().unwrap_or(usize::MAX), Ordering::Relaxed);
    }

    /// The most text that one call returns: about a sixth of the context.
    pub(crate) fn output_bytes(&self) -> usize {
        (self.0.load(Ordering::Relaxed) / 8 * 5).clamp(MIN_OUTPUT_BYTES, MAX_OUTPUT_BYTES)
    }

    pub(crate) fn schema_bytes(&self) -> usize {
        self.0.load(Ordering::Relaxed).saturating_sub(RESERVED_TOKENS).min(MAX_SCHEMA_BYTES)
    }
}
