//! `deskhand doctor`. Each check exercises a component for real, and a failure names its fix.

mod app;
mod check;
mod parts;
mod self_test;

use check::Printer;
use clap::ValueEnum;
use deskhand_config::Config;

use super::desktop_tools;
use crate::args::{DoctorArgs, DoctorCommand, Part};
use crate::{Exit, Fatal};

pub async fn doctor(DoctorArgs { command, parts, .. }: DoctorArgs) -> Result<Exit, Fatal> {
    let mut printer = Printer::default();
    match command {
        None => {
            let config = Config::load()?;
            for &part in if parts.is_empty() { Part::value_variants() } else { &parts } {
                parts::check(&config, part)
                    .await
                    .into_iter()
                    .for_each(|check| printer.print(check));
            }
        }
        Some(DoctorCommand::App { name, save }) => {
            let runtime = desktop_tools(&Config::load()?).await?;
            app::check(&runtime, &name, save.as_deref(), &mut printer).await?;
        }
        Some(DoctorCommand::SelfTest) => {
            let config = Config::load()?;
            let program = super::current_executable()?;
            self_test::check(&config, &desktop_tools(&config).await?, &program, &mut printer)
                .await?;
        }
        Some(DoctorCommand::Window) => {
            deskhand_platform::show_test_window()
                .await
                .map_err(|error| Fatal(Exit::Failed, error.to_string()))?;
        }
    }
    Ok(printer.exit())
}
