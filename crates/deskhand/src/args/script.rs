//! The arguments of `script` and `test`.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use deskhand_script::{Data, Mark, Order, Request, Shard, Spelling};
use url::Url;

use super::RuntimeArgs;

#[derive(Subcommand)]
pub enum ScriptCommand {
    /// List the saved scripts, with their parameters
    List,
    /// Print a script
    Show {
        /// A script's name or file
        script: String,
    },
    /// Replay a script
    Run(ReplayArgs),
    /// List the rows of a batch that need checking, and ask whether the app has stored each one
    Review {
        #[command(flatten)]
        input: InputArgs,
        /// The rows that the app has stored
        #[arg(long, value_name = "ROWS", value_delimiter = ',', value_parser = parse_rows)]
        stored: Vec<RangeInclusive<u64>>,
        /// The rows that the app has not stored, which the next run will enter
        #[arg(long, value_name = "ROWS", value_delimiter = ',', value_parser = parse_rows)]
        not_stored: Vec<RangeInclusive<u64>>,
    },
    /// Join the results of a batch that was run with --shard, once every shard has ended
    Merge(InputArgs),
    /// Watch your mouse and keyboard until the stop key or Ctrl+C, and save what you did
    Record {
        /// The name to save it under
        name: String,
        /// Open this page in Deskhand's own browser, and record there
        #[arg(long, value_name = "URL")]
        web: Option<String>,
    },
    /// Save a file as a script, or else the steps of the last task
    Save {
        /// The name to save it under
        name: String,
        /// A script's file; - is standard input
        file: Option<PathBuf>,
    },
    /// Report every error in a script, and run nothing
    Check {
        /// The scripts' names or files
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
        /// The script's name
        name: String,
    },
}

/// A script, and where its values come from.
#[derive(Args)]
pub struct InputArgs {
    /// A script's name or file
    pub script: String,
    /// The same as --set
    #[arg(value_name = "KEY=VALUE", value_parser = parse_pair)]
    pub pairs: Vec<(String, String)>,
    /// Give a parameter its value
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_pair)]
    pub set: Vec<(String, String)>,
    /// Run once for each row of a workbook or CSV file, whose header names the parameters
    #[arg(long, value_name = "FILE")]
    pub data: Option<String>,
    /// The workbook's sheet [default: the one that fits]
    #[arg(long, value_name = "NAME", requires = "data")]
    pub sheet: Option<String>,
    /// The CSV file's encoding, such as gbk [default: the one that it seems to have]
    #[arg(long, value_name = "NAME", requires = "data")]
    pub encoding: Option<String>,
    /// Take a parameter from a column of another name
    #[arg(long, value_name = "COLUMN=PARAM", value_parser = parse_mapping, requires = "data")]
    pub map: Vec<(String, String)>,
    /// Only these rows, as a spreadsheet counts them, such as 2-5,9
    #[arg(long, value_delimiter = ',', value_parser = parse_rows, requires = "data")]
    pub rows: Vec<RangeInclusive<u64>>,
    /// Only the Ith of N parts of the rows, counted from 1, with results of its own
    #[arg(long, value_name = "I/N", requires = "data")]
    pub shard: Option<Shard>,
    /// Which part comes first in a date such as 05/01/26
    #[arg(long)]
    pub dates: Option<DateOrder>,
    /// The decimal separator in a number such as 1,234
    #[arg(long)]
    pub decimal: Option<DecimalMark>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DateOrder {
    #[value(name = "day-first")]
    Day,
    #[value(name = "month-first")]
    Month,
    #[value(name = "year-first")]
    Year,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl InputArgs {
    pub fn into_request(self, is_dry_run: bool) -> Request {
        let Self { script, pairs, set, data, sheet, encoding, map, rows, shard, dates, decimal } =
            self;
        let order = dates.map(|order| match order {
            DateOrder::Day => Order::Day,
            DateOrder::Month => Order::Month,
            DateOrder::Year => Order::Year,
        });
        let mark = decimal.map(|mark| match mark {
            DecimalMark::Point => Mark::Point,
            DecimalMark::Comma => Mark::Comma,
        });
        Request {
            script,
            params: [pairs, set].concat(),
            data: data.map(|file| Data {
                file,
                sheet,
                encoding,
                map,
                rows,
                shard,
                is_dry_run,
                ..Data::default()
            }),
            spelling: Spelling { order, mark },
            ..Request::default()
        }
    }
}

#[derive(Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Check the table, show the first rows as they would be entered, and run nothing
    #[arg(long, requires = "data")]
    pub dry_run: bool,
    /// Run it as `deskhand test` does
    #[arg(long, hide = true)]
    pub as_test: bool,
    /// Run this many rows at once, each job on a private desktop
    #[arg(short, long, value_name = "N", requires = "data", value_parser = clap::value_parser!(u8).range(1..=32), conflicts_with_all = ["heal", "from", "accept", "watch"])]
    pub jobs: Option<u8>,
    /// Run the rows that standard input gives, as one of --jobs
    #[arg(long, hide = true)]
    pub as_worker: bool,
    /// Run it only if it has this fingerprint, which a schedule has stored
    #[arg(long, hide = true)]
    pub approved: Option<String>,
    /// Go on to the next row after one has failed
    #[arg(long, requires = "data")]
    pub keep_going: bool,
    /// Look for targets that have changed, and offer the repairs as a diff
    #[arg(long)]
    pub heal: bool,
    /// Start at this step, such as 4, 4.2 or 4/1
    #[arg(long, value_name = "STEP")]
    pub from: Option<String>,
    /// Start in this app
    #[arg(long)]
    pub app: Option<String>,
    /// Store the current screenshot for each snapshot that is new or differs
    #[arg(long)]
    pub accept: bool,
    #[command(flatten)]
    pub runtime: RuntimeArgs,
}

impl ReplayArgs {
    pub fn into_request(self) -> Request {
        let Self { input, dry_run, keep_going, heal, from, app, accept, as_test, approved, .. } =
            self;
        Request {
            keep_going,
            from,
            app,
            heal,
            accept,
            is_test: as_test,
            approved,
            ..input.into_request(dry_run)
        }
    }
}

#[derive(Args)]
pub struct TestArgs {
    /// Scripts, or folders of scripts; README files and files that start with _ are left out of a folder
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    /// Approve every question; what your rules forbid is still refused
    #[arg(short, long)]
    pub yes: bool,
    /// How many scripts run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run only the Ith of N even parts of the suite, counted from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Write junit.xml and report.html into this folder
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    /// Store the current screenshot for each snapshot that is new or differs
    #[arg(long)]
    pub accept: bool,
}

fn parse_pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.into()))
}

fn parse_url(text: &str) -> Result<Url, &'static str> {
    deskhand_net::web_address(text)
        .ok_or("it must start with https:// or http://; `script save NAME FILE` takes a file")
}

fn parse_mapping(text: &str) -> Result<(String, String), String> {
    let (column, param) = text.rsplit_once('=').ok_or("write it as COLUMN=PARAM")?;
    Ok((column.trim().into(), param.trim().into()))
}

fn parse_rows(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.is_empty() { Ok(u64::MAX) } else { last.trim().parse() };
    match (first.trim().parse(), last) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write it as 4, 2-5 or 10-".into()),
    }
}
