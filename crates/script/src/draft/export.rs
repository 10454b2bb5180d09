//! Drafts a script that exports the table which the user points at.

use deskhand_desktop::{PickKind, Picked};
use deskhand_platform::WEB_APP;
use deskhand_step::{Action, Step, Target, quote};
use deskhand_table::Format;
use deskhand_toolbox::{Call, tr};

use super::compose::picture_path;
use super::{Draft, UNNAMED};
use crate::file_name::preview_name;
use crate::format::{Hint, preview_link, template};
use crate::{Result, Scripts, invalid, prose};

impl Scripts {
    /// Lets the user point at a table, and returns a script that exports it to `file`, or `None` if they cancel.
    ///
    /// The table is on the web `page` of that address, or else in any app. `file` may hold a placeholder such as the date.
    pub async fn draft_export(
        &self,
        page: Option<&str>,
        file: &str,
        call: &Call<'_>,
    ) -> Result<Option<Draft>> {
        Format::of(file).or_else(invalid)?;
        let (desktop, page) = (self.desktop()?, page.map(|address| format!("{WEB_APP} {address}")));
        let picked = desktop.pick(call, page.clone().map(Action::Open), PickKind::Table).await?;
        let Some(Picked { app, target: Target::Element(mut table), preview, .. }) = picked else {
            return Ok(None);
        };
        let is_installed = desktop.drive(call).await.is_installed(&app);
        let opening: Step = match page {
            Some(page) => Action::Open(template::escape(&page)).into(),
            // A scheduled run may find the app closed.
            None if is_installed => Step { action: Action::Open(app.clone()), optional: true },
            None => Action::Focus(app.clone()).into(),
        };
        template::rewrite_names(&mut table, template::escape);
        let [opening, export] = [opening, Action::Export(table, file.into()).into()].map(|step| {
            let words = prose::plain(&prose::describe_step(&step));
            format!("{words} {}", Hint::Step(step))
        });
        let picture = preview.map(|png| (preview_name(&png), png));
        let mut text = format!(
            "---\nname: {UNNAMED}\ndescription: {}\napp: {}\n---\n## Steps\n1. {opening}\n2. {export}",
            quote(&tr!("Takes a table out of {app}.", app)),
            quote(&app)
        );
        if let Some((name, _)) = &picture {
            text += &format!(" {}", preview_link(&picture_path(name)));
        }
        text.push('\n');
        Ok(Some(Draft { name: UNNAMED.into(), text, pictures: picture.into_iter().collect() }))
    }
}
