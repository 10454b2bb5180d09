//! `select` and `set` on a range of a sheet whose back end takes no request for one. Both use real input on its cells.

use deskhand_platform::{Error, States};
use deskhand_step::{CellAddress, CellRange, Chord, Key, Modifier, NamedKey};
use deskhand_toolbox::Code;

use super::StepRunner;
use crate::attempt::StepNote;
use crate::error::{Failure, Result, fail};
use crate::outline::title;
use crate::view::Found;

/// The most cells that are typed in one step.
const MAX_TYPED_CELLS: i64 = 200;

/// The cells of `found`, if it is a range of a sheet.
pub(super) fn cells_of(found: &Found) -> Option<CellRange> {
    let is_range = found.is(States::SHEET) && found.node.value.is_none();
    CellRange::parse(&found.node.name).filter(|_| is_range && !found.is_in_document())
}

impl StepRunner<'_, '_> {
    /// The cell at `address` in the sheet of `range`.
    pub(super) async fn cell_beside(&self, range: &Found, address: CellAddress) -> Result<Found> {
        let (sheet, address) = (range.parent().ok_or(Error::Gone)?, address.to_string());
        let cell = self.app.desktop.backend_of(&sheet).cell(&sheet, &address).await?;
        Ok(sheet.child(cell.ok_or(Error::Gone)?))
    }

    /// Types one value or formula into every cell of `range`, or spreads lines and tabs over them.
    pub(super) async fn type_into_range(
        &mut self,
        found: &Found,
        range: CellRange,
        value: &str,
    ) -> Result<StepNote> {
        let name = title(&found.node);
        let refuse = |why: &str| fail(Code::InvalidArgs, format!("{name} was not filled. {why}."));
        let rows: Vec<Vec<_>> = value.lines().map(|line| line.split('\t').collect()).collect();
        let (height, width) = (range.height() as usize, range.width() as usize);
        let texts = match value.contains(['\n', '\t']) {
            false if value.starts_with('=') => {
                return Box::pin(self.fill_with_formula(found, range, value)).await;
            }
            _ if range.count() > MAX_TYPED_CELLS => {
                return refuse(&format!("One step types at most {MAX_TYPED_CELLS} cells"));
            }
            true if rows.len() == height && rows.iter().all(|row| row.len() == width) => {
                rows.concat()
            }
            true => {
                return refuse(&format!("The lines and tabs must make {height} by {width} values"));
            }
            false => vec![value; height * width],
        };
        for (address, text) in range.cells().zip(texts) {
            let typed = async {
                let cell = self.cell_beside(found, address).await?;
                let permit = self.gate().permit_for(&cell).await?;
                Box::pin(self.set_cell(&permit, &cell, text)).await
            };
            typed.await.map_err(|Failure(mut error)| {
                error.message += &format!(" The filling stopped at {address}.");
                Failure(error)
            })?;
        }
        Ok(None)
    }

    /// Selects `range`, and enters `formula` with Ctrl+Enter. That fills every cell, and shifts the formula's references.
    async fn fill_with_formula(
        &mut self,
        found: &Found,
        range: CellRange,
        formula: &str,
    ) -> Result<StepNote> {
        self.select_rows(found.clone(), None).await?;
        let (permit, before) = (self.gate().permit_for(found).await?, self.app.view()?.clone());
        self.input().send_text(&permit, formula).await?;
        let enter = Chord { modifiers: vec![Modifier::Ctrl], key: Key::Named(NamedKey::Enter) };
        self.input().send_chord(&permit, &enter).await?;
        self.app.read_settled().await?;
        if let Some(dialog) = self.app.view()?.dialog_since(&before) {
            let answer = format!("The app answered the entry with {}.", title(&dialog.root));
            return fail(Code::ActionFailed, answer);
        }
        let first = self.cell_beside(found, range.first).await?.node.note;
        let last = self.cell_beside(found, range.last).await?.node.note;
        let plain = |text: &str| text.replace(' ', "").to_lowercase();
        match (first, last) {
            (Some(first), Some(_)) if plain(&first) == plain(formula) => Ok(None),
            (Some(first), Some(_)) => {
                self.attempt.is_unverified = true;
                Ok(Some(format!("unverified: {} holds {first}.", range.first)))
            }
            (None, None) => {
                self.attempt.is_unverified = true;
                Ok(Some("unverified: the app tells of no formula there.".into()))
            }
            _ => fail(
                Code::ActionFailed,
                format!("The formula is not at both ends of {}.", title(&found.node)),
            ),
        }
    }
}
