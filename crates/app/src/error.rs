//! Why a request failed.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use deskhand_config::ConfigError;
use deskhand_session::OpError;
use deskhand_toolbox::{ToolError, localize};

pub(crate) type ApiResult<T> = Result<T, ApiError>;

/// A failure, in words that the page shows to the user.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub(crate) struct ApiError(String);

impl ApiError {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        deskhand_net::refusal(StatusCode::UNPROCESSABLE_ENTITY, &localize(&self.0))
    }
}

impl From<ToolError> for ApiError {
    fn from(error: ToolError) -> Self {
        Self(error.message)
    }
}

impl From<ConfigError> for ApiError {
    fn from(error: ConfigError) -> Self {
        Self(error.0)
    }
}

impl From<OpError> for ApiError {
    fn from(error: OpError) -> Self {
        Self(error.to_string())
    }
}

impl From<tokio::task::JoinError> for ApiError {
    fn from(error: tokio::task::JoinError) -> Self {
        Self(error.to_string())
    }
}
