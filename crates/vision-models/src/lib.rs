//! The models that the desktop engine reads pixels with: OCR, whose weights may have to be downloaded, and a vision
//! model that points at described things. They are kept out of the engine so that it needs no network.

mod weights;

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use deskhand_model::{Image, Message, Model, Request};
use deskhand_toolbox::{Events, Prompts, abridge};
use deskhand_vision::{Fitted, IconNames, Ocr};
use serde_json::Value;
use tokio::sync::OnceCell;
pub use weights::WeightsSource;

/// The models that the settings name. OCR is loaded at its first use.
pub struct ConfiguredVision {
    weights: WeightsSource,
    /// A failure is cached too, or each `look` would retry the download.
    ocr: OnceCell<Result<Arc<Ocr>, String>>,
    icon_names: OnceLock<Option<Arc<IconNames>>>,
    vision_model: Option<Model>,
    events: Events,
    prompts: Arc<Prompts>,
}

impl ConfiguredVision {
    /// Creates the models. A download, and a failure to load OCR, are reported to `events`.
    pub fn new(
        weights: WeightsSource,
        vision_model: Option<Model>,
        events: Events,
        prompts: Arc<Prompts>,
    ) -> Self {
        Self {
            weights,
            ocr: OnceCell::new(),
            icon_names: OnceLock::new(),
            vision_model,
            events,
            prompts,
        }
    }
}

#[async_trait]
impl deskhand_desktop::VisionModels for ConfiguredVision {
    async fn ocr(&self) -> Result<Arc<dyn deskhand_desktop::TextRecogniser>, String> {
        let load = async || {
            let loaded = self.weights.load(self.icon_names(), &self.events).await;
            loaded
                .map(Arc::new)
                .inspect_err(|why| self.events.notice(format!("There is no OCR: {why}.")))
        };
        Ok(self.ocr.get_or_init(load).await.clone()?)
    }

    fn icon_names(&self) -> Option<Arc<IconNames>> {
        let load = || {
            let loaded = self.weights.icon_names();
            loaded
                .inspect_err(|why| self.events.notice(format!("Icons are not named: {why}")))
                .ok()?
        };
        self.icon_names.get_or_init(|| load().map(Arc::new)).clone()
    }

    fn can_point(&self) -> bool {
        self.vision_model.is_some()
    }

    async fn point_out(
        &self,
        description: &str,
        picture: Fitted,
        (width, height): (u32, u32),
    ) -> Result<Option<(u32, u32)>, String> {
        let Some(model) = &self.vision_model else { return Ok(None) };
        let question = format!("The picture is {width}x{height}. Find: {description}");
        let messages = vec![Message::User(
            question,
            vec![Image::new(picture.media_type.into(), &picture.bytes)],
        )]
        .into();
        let request = Request {
            system: self.prompts.get(deskhand_toolbox::prompt!("point")),
            tools: &[],
            messages: &messages,
        };
        let reply =
            model.complete(request, &mut |_| {}).await.map_err(|error| error.to_string())?;
        parse_point(&reply.text)
            .ok_or_else(|| format!("its answer holds no point: {:?}", abridge(&reply.text, 100)))
    }
}

/// Parses the last JSON object in `answer`, since models wrap it in prose and fences. `Some(None)` means "not found".
fn parse_point(answer: &str) -> Option<Option<(u32, u32)>> {
    let object: Value =
        serde_json::from_str(answer.get(answer.rfind('{')?..=answer.rfind('}')?)?).ok()?;
    let number =
        |key| object[key].as_f64().filter(|number| *number >= 0.0).map(|number| number as u32);
    match object.get("x")? {
        Value::Null => Some(None),
        _ => number("x").zip(number("y")).map(Some),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_point_is_found_among_words() {
        let answers = [
            "<think>{a}</think>```json\n{\"x\": 12.0, \"y\": 7}```",
            "{\"x\": null}",
            "1.0",
            "} {",
            "{\"x\": -1, \"y\": 2}",
        ];
        assert_eq!(
            answers.map(super::parse_point),
            [Some(Some((12, 7))), Some(None), None, None, None]
        );
    }
}
