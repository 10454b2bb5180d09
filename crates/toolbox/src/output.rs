//! The result of a call.

/// The most text that one call returns, however large the context. See [`crate::Toolbox::max_output_bytes`].
pub const MAX_OUTPUT_BYTES: usize = 20_000;

/// The result of a command that printed nothing. A model would mistake an empty result for a fault.
pub const NO_OUTPUT: &str = "[No output; exit status 0.]";
/// The same for an MCP tool.
pub const EMPTY_RESULT: &str = "[The result is empty.]";

/// The result of a call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Output {
    /// The text for the model.
    pub text: String,
    /// The images, for a model with vision.
    pub images: Vec<Image>,
    /// The result as JSON, for programs, where the tool has that form.
    pub data: Option<Box<serde_json::Value>>,
}

/// An encoded picture.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    /// Such as `image/png`.
    pub media_type: String,
    /// The file's content.
    pub bytes: Vec<u8>,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Output {
    /// A result with pictures.
    pub fn new(text: String, images: impl IntoIterator<Item = Image>) -> Self {
        Self { text, images: images.into_iter().collect(), data: None }
    }
}
