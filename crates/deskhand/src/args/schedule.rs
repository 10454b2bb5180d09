//! The arguments of `schedule`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use deskhand_schedule::{
    DEFAULT_SETTLE, Scheduler, Trigger, parse_duration, parse_interval, parse_time,
};
use jiff::SignedDuration;
use jiff::civil::Time;
use strum::VariantNames;

#[derive(Subcommand)]
pub enum ScheduleCommand {
    /// Show what a script will be allowed to do, and ask whether to run it unattended
    Add(AddScheduleArgs),
    /// List the schedules, each with its next and its last run
    List,
    /// Remove a schedule and its secrets
    Remove {
        /// The schedule's name
        name: String,
    },
    /// Run a schedule now, as the scheduler would
    Run {
        /// The schedule's name
        name: String,
        /// Run only what is due
        #[arg(long)]
        if_due: bool,
    },
    /// Print how the last runs ended, and why any did not take place
    Log {
        /// A schedule's name [default: all of them]
        name: Option<String>,
        /// How many entries to print
        #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
        last: usize,
        /// Print one JSON object per line
        #[arg(long)]
        json: bool,
    },
    /// What the system's scheduler calls
    #[command(hide = true)]
    Wake { folder: PathBuf },
}

#[derive(Args)]
pub struct AddScheduleArgs {
    /// A script's name or file; or, with no time given, a schedule to approve again
    pub script: String,
    /// Run it every day at this time, such as 08:30
    #[arg(long, value_name = "TIME", value_parser = parse_time, group = "trigger")]
    at: Option<Time>,
    /// Run it at this interval, such as 15m or 2h
    #[arg(long, value_name = "INTERVAL", value_parser = parse_interval, group = "trigger")]
    every: Option<SignedDuration>,
    /// Enter each table that arrives under this pattern, such as 'inbox/*.xlsx'; keep the quotes
    #[arg(long, value_name = "PATTERN", group = "trigger")]
    when_file: Option<String>,
    /// How long a file must stay unchanged before it counts as complete [default: 5s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "when_file")]
    #[arg(conflicts_with_all = ["at", "every"])]
    settle: Option<SignedDuration>,
    /// The schedule's name [default: the script's]
    #[arg(long, requires = "trigger")]
    pub name: Option<String>,
    /// Keep this variable's value in the keychain for the runs, as for a server's token
    #[arg(long, value_name = "NAME", value_parser = parse_variable, requires = "trigger")]
    pub env: Vec<String>,
    /// The scheduler that starts it [default: the system's own]
    #[arg(long, env = "DESKHAND_SCHEDULER")]
    #[arg(value_parser = PossibleValuesParser::new(Scheduler::VARIANTS).try_map(|name| name.parse::<Scheduler>()))]
    pub scheduler: Option<Scheduler>,
    /// Approve it without asking
    #[arg(short, long)]
    pub yes: bool,
    /// The flags of `script run`, such as --keep-going or KEY=VALUE
    #[arg(last = true, requires = "trigger")]
    pub flags: Vec<String>,
}

impl AddScheduleArgs {
    pub fn trigger(&self) -> Option<Trigger> {
        let settle = self.settle.unwrap_or(DEFAULT_SETTLE);
        let file = self.when_file.clone().map(|pattern| Trigger::File { pattern, settle });
        file.or(self.at.map(Trigger::At)).or(self.every.map(Trigger::Every))
    }
}

fn parse_variable(text: &str) -> Result<String, &'static str> {
    match text.is_empty() || text.contains('=') {
        true => Err(
            "give only the variable's name; its value comes from the environment, or is asked for",
        ),
        false => Ok(text.into()),
    }
}
