//! The arguments of `script` and `test`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use url::Url;

use super::Manner;

#[derive(Subcommand)]
pub enum ScriptCommand {
    /// List the saved scripts, with their parameters
    List,
    /// Print a script
    Show {
        /// A name or a file
        script: String,
    },
    /// Replay a script
    Run(ReplayArgs),
    /// Watch your mouse and keyboard until the stop key or Ctrl+C, and save what you did
    Record {
        /// The name to save it under
        name: String,
    },
    /// Save a file as a script, or else the steps of the last task
    Save {
        /// The name to save it under
        name: String,
        /// A script's file; - is standard input
        file: Option<PathBuf>,
    },
    /// Report every fault in a script, and run nothing
    Check {
        /// Names or files
        #[arg(required = true)]
        scripts: Vec<String>,
    },
    /// Download a script, show it, and ask whether to save it
    Install {
        /// The address of its Markdown file
        #[arg(value_parser = parse_url)]
        url: Url,
        /// The name to save it under [default: its own]
        #[arg(long)]
        name: Option<String>,
        /// Save it without asking
        #[arg(short, long)]
        yes: bool,
    },
    /// Delete a saved script and its pictures
    Delete {
        /// Its name
        name: String,
    },
}

#[derive(Args)]
pub struct ReplayArgs {
    /// A name or a file
    pub script: String,
    /// The same as --set
    #[arg(value_name = "KEY=VALUE", value_parser = parse_pair)]
    pub pairs: Vec<(String, String)>,
    /// Give a parameter its value
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_pair)]
    pub set: Vec<(String, String)>,
    /// Run once for each row; the header names the parameters
    #[arg(long, value_name = "ROWS.csv")]
    pub data: Option<String>,
    /// Go on to the next row after one has failed
    #[arg(long, requires = "data")]
    pub keep_going: bool,
    /// Seek targets that are gone, and offer the repairs as a diff
    #[arg(long)]
    pub heal: bool,
    /// Start at this step, such as 4 or 4.2
    #[arg(long, value_name = "STEP")]
    pub from: Option<String>,
    /// Start in this app
    #[arg(long)]
    pub app: Option<String>,
    /// Store what shows as the picture of each snapshot that differs
    #[arg(long)]
    pub accept: bool,
    #[command(flatten)]
    pub manner: Manner,
}

#[derive(Args)]
pub struct TestArgs {
    /// Scripts, and folders of them; there, files that start with _ and README files are left out
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    /// Answer every question with yes; refusals still hold
    #[arg(short, long)]
    pub yes: bool,
    /// How many scripts run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run only the Ith of N even parts of the suite, counted from 1
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    pub shard: Option<(usize, usize)>,
    /// Write junit.xml and report.html into this folder
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    /// Store what shows as the picture of each snapshot that differs
    #[arg(long)]
    pub accept: bool,
}

fn parse_pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.into()))
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let shard =
        text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    shard
        .filter(|&(index, count)| (1..=count).contains(&index))
        .ok_or("write it as 2/4, with the first number from 1 to the second")
}

fn parse_url(text: &str) -> Result<Url, &'static str> {
    deskhand_net::web_address(text)
        .ok_or("it must start with https:// or http://; `script save NAME FILE` takes a file")
}
