//! Connects to the desktop and to Deskhand's own browser, with the models that read their pixels.

use std::sync::Arc;

use deskhand_desktop::{Desktop, TraceScreenshots};
use deskhand_toolbox::Events;
use deskhand_toolbox::trace::Trace;
use deskhand_vision_models::{ConfiguredVision, WeightsSource};

use crate::{Config, ConfigError};

impl Config {
    /// Connects to the desktop. The inner error says why there is no desktop, which is not fatal.
    pub(crate) async fn desktop(
        &self,
        events: &Events,
        has_vision: bool,
        trace: &Arc<Trace>,
    ) -> Result<Result<Desktop, String>, ConfigError> {
        let system = deskhand_platform::connect().map_err(|why| why.to_string());
        let web = &self.settings.web;
        if let (Err(why), Err(_)) = (&system, web.executable(&self.folders)) {
            return Ok(Err(format!(
                "{why}; and no Chrome, Edge or Chromium is installed to open pages in"
            )));
        }
        let options = web.options(&self.folders, system.is_ok(), self.settings.secret_variables());
        let clipboard =
            (!options.is_headless).then(deskhand_platform::connect).and_then(Result::ok);
        let web =
            Some(deskhand_browser::connect(options, clipboard.map(|desktop| desktop.clipboard)));
        let screenshots = self
            .settings
            .trace
            .pictures
            .then(|| Arc::new(TraceScreenshots::new(trace.clone())) as _);
        let settings = deskhand_desktop::Settings {
            screenshots,
            ..self.settings.gui.for_engine(&self.folders, has_vision)
        };
        let platforms = deskhand_desktop::Platforms { system, web };
        Ok(Desktop::new(platforms, settings, Box::new(self.vision_models(events).await?)))
    }

    async fn vision_models(&self, events: &Events) -> Result<ConfiguredVision, ConfigError> {
        let vision_model = match &self.settings.agent.vision_model {
            Some(name) => Some(self.model(Some(name), events).await?),
            None => None,
        };
        Ok(ConfiguredVision::new(
            self.weights(),
            vision_model,
            events.clone(),
            self.prompts.clone(),
        ))
    }

    /// Where the OCR weights come from.
    pub fn weights(&self) -> WeightsSource {
        let gui = &self.settings.gui;
        let named = std::env::var_os("DESKHAND_OCR_FOLDER").filter(|folder| !folder.is_empty());
        let folder = gui.ocr_folder.as_deref().map(|folder| self.folders.resolve(folder));
        WeightsSource::choose(
            folder.or(named.map(Into::into)),
            gui.ocr_url.as_deref(),
            self.folders.ocr(),
        )
    }
}
