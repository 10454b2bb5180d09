//! `doctor app`: why an app reads badly, and its tree for a bug report.

use std::path::Path;

use deskhand_config::ToolRuntime;
use deskhand_desktop::{Finding, Severity};
use deskhand_toolbox::{EffectKind, files, tr};

use super::check::{Check, Printer};
use crate::{Exit, Fatal};

pub(super) async fn check(
    runtime: &ToolRuntime,
    name: &str,
    save: Option<&Path>,
    printer: &mut Printer,
) -> Result<(), Fatal> {
    if let Some(file) = save.filter(|file| file.exists()) {
        let why = tr!("{file} exists already. Give --save another name.", file = file.display());
        return Err(Fatal(Exit::Misconfigured, why));
    }
    let desktop = runtime.desktop_with_display().map_err(|why| Fatal(Exit::Failed, why))?;
    let call = runtime.toolbox.begin("doctor", &[EffectKind::Look]);
    let mut driver = desktop.drive(&call).await;
    driver.select_app(name).await?;
    for Finding { subject, severity, text } in driver.diagnose().await? {
        printer.print(match severity {
            Severity::Fine => Check::new(&subject, Ok(text)),
            Severity::Limited => Check::warning(&subject, text),
            Severity::Unreadable => Check::new(&subject, Err(text)),
        });
    }
    if let Some(file) = save {
        let dump = serde_json::json!(driver.dump().await?);
        let path = runtime.toolbox.workspace().resolve(&file.to_string_lossy())?;
        files::write_own(&path, format!("{dump}\n").as_bytes())?;
        let contents = tr!(
            "It holds the names of the app and the system, and each element's kind, states and place. Every title, name and value is replaced by a token such as t1, and it has no picture."
        );
        printer.print(Check::new(&file.display().to_string(), Ok(contents)));
    }
    Ok(())
}
