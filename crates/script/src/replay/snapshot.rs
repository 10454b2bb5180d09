//! The `screenshot` hint, which saves a picture, and the `snapshot` hint, which compares with a stored one.

use std::time::{Duration, Instant};

use deskhand_toolbox::effect::Write;
use deskhand_toolbox::files;
use deskhand_vision::difference;

use super::failure::png;
use super::runner::Runner;
use crate::format::{Snapshot, Values, template};
use crate::plan::Instruction;
use crate::{Result, failed};

/// How long a picture is given to settle, and to become like the stored one.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(3);

impl Runner<'_, '_> {
    pub(super) async fn screenshot(
        &mut self,
        instruction: &Instruction,
        file: &str,
    ) -> Result<Option<String>> {
        let driver = self.driver(instruction).await?;
        let area = driver.view().await?.front().map(|pane| pane.window.bounds);
        let area = area.map_or_else(|| driver.screen(), Ok)?;
        let new = png(&driver.capture_still(area, Instant::now() + SETTLE_TIMEOUT).await?)?;
        self.call.save(file, new).await?;
        Ok(None)
    }

    pub(super) async fn snapshot(
        &mut self,
        instruction: &Instruction,
        snapshot: &Snapshot,
        values: &Values,
    ) -> Result<Option<String>> {
        let path = instruction.script.pictures().join(format!("{}.png", snapshot.name));
        let (file, stored) = (self.call.workspace().show(&path), files::current(&path)?);
        let driver = self.driver(instruction).await?;
        let area = match &snapshot.of {
            Some(of) => driver.locate(&template::fill_query(of, values)).await?.0.bounds,
            None => driver.view().await?.front().map(|pane| pane.window.bounds),
        };
        let area = area.ok_or_else(|| {
            failed("What the snapshot is of is not on screen. Scroll to it first.")
        })?;
        let deadline = Instant::now() + SETTLE_TIMEOUT;
        let (now, compared) = loop {
            let now = driver.capture_still(area, deadline).await?;
            let compared = stored.as_ref().map(|stored| difference(stored, &now));
            match &compared {
                Some(Ok(difference)) if difference.percent <= snapshot.tolerance => {
                    return Ok(None);
                }
                Some(_) if Instant::now() < deadline => {}
                _ => break (now, compared),
            }
        };
        if self.request.accept {
            files::commit(&self.call.permit_unasked(Write {
                path,
                old: stored,
                new: png(&now)?,
            })?)?;
            return Ok(Some(format!("stored as {file}.")));
        }
        stored.map(|stored| self.save_png(instruction, "stored", &stored)).transpose()?;
        self.save_picture(instruction, "actual", &now)?;
        let fault = match compared {
            None => format!("There is no stored picture {file}."),
            Some(Err(error)) => format!("{file} cannot be compared: {error}."),
            Some(Ok(difference)) => {
                let marked = self.save_picture(instruction, "difference", &difference.marked)?;
                let (percent, tolerance) = (difference.percent, snapshot.tolerance);
                format!(
                    "{percent:.3}% of the pixels differ from {file}, and {tolerance}% may. They are red in {}.",
                    marked.display()
                )
            }
        };
        Err(failed(format!("{fault} If what shows is right, run with --accept.")))
    }
}
