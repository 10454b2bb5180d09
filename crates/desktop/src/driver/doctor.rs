//! What `doctor app` asks of the app in use.

use deskhand_platform::Scope;
use deskhand_toolbox::ToolError;
use tokio::time::Instant;

use super::Driver;
use crate::diagnosis::{Finding, diagnose};
use crate::dump::Dump;
use crate::error::Failure;

impl Driver<'_> {
    /// Says how well the app reads, and what would help.
    pub async fn diagnose(&mut self) -> Result<Vec<Finding>, ToolError> {
        let view = self.view().await?.clone();
        // The first read also connects to the app, and may load OCR.
        let (permitted, start) = (self.app.permitted()?, Instant::now());
        self.app.session.read(permitted, Scope::default()).await?;
        Ok(diagnose(&permitted.app.names[0], &view, start.elapsed()))
    }

    /// The app's tree without its texts.
    pub async fn dump(&mut self) -> Result<Dump, ToolError> {
        let windows: Vec<_> = self.view().await?.windows().cloned().collect();
        let trees = self.app.desktop.platform.tree.read(&windows, Scope::default()).await;
        Ok(Dump::new(
            self.app.permitted()?.app.names.clone(),
            &windows,
            &trees.map_err(Failure::from)?,
        ))
    }
}
