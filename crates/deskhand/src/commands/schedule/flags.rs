//! Reads a schedule's flags as `script run` will.

use clap::Parser;
use deskhand_schedule::Trigger;
use deskhand_script::Request;

use crate::args::ReplayArgs;
use crate::{Exit, Fatal};

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct RunFlags {
    #[command(flatten)]
    args: ReplayArgs,
}

fn parse_args(script: &str, flags: &[String], trigger: &Trigger) -> Result<ReplayArgs, String> {
    let is_file = matches!(trigger, Trigger::File { .. });
    if is_file && flags.iter().any(|flag| flag.split('=').next() == Some("--data")) {
        return Err(
            "With --when-file, each file that arrives is the table. Leave out --data.".into()
        );
    }
    let words = is_file
        .then_some("--data=FILE")
        .into_iter()
        .chain([script])
        .chain(flags.iter().map(String::as_str));
    let RunFlags { args } = RunFlags::try_parse_from(words).map_err(|error| {
        let text = error.to_string();
        let cause: Vec<_> =
            text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        let cause = cause.join(" ");
        format!(
            "After `--`: {}. `script run --help` lists those flags.",
            cause.trim_start_matches("error: ")
        )
    })?;
    let refused = [
        (args.heal, "--heal", "a repair may use a model, and act on what you have not approved"),
        (args.accept, "--accept", "it would accept whatever the screen shows"),
        (args.dry_run, "--dry-run", "it would enter nothing"),
        (args.as_test, "--as-test", "that is for `deskhand test`"),
        (args.as_worker, "--as-worker", "that is for --jobs"),
        (args.approved.is_some(), "--approved", "the schedule gives that itself"),
        (args.runtime.yes, "--yes", "it belongs before the `--`"),
        (args.runtime.json, "--json", "`schedule log --json` gives the outcomes"),
    ];
    match refused.into_iter().find(|(is_given, ..)| *is_given) {
        Some((_, flag, why)) => {
            Err(format!("A scheduled run takes no {flag}, since {why}. Leave it out there."))
        }
        None => Ok(args),
    }
}

/// The run that `flags` ask for. It fails for a flag that an unattended run cannot take.
pub fn parse(script: &str, flags: &[String], trigger: &Trigger) -> Result<Request, Fatal> {
    let args = parse_args(script, flags, trigger);
    args.map(ReplayArgs::into_request).map_err(|why| Fatal(Exit::Misconfigured, why))
}
