//! `job`: reading and stopping a command that runs in the background.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use deskhand_process::Job;
use deskhand_toolbox::{Call, Code, EffectKind, Output, Tool, ToolError, lock};
use schemars::JsonSchema;
use serde::Deserialize;

/// How long a job that has printed nothing new is watched.
const WATCH: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(20);

/// Commands with a process still running. They end when the last of these is dropped.
#[derive(Clone, Default)]
pub(crate) struct Jobs(Arc<Mutex<All>>);

#[derive(Default)]
struct All {
    /// Those that the model knows by number.
    numbered: Vec<Background>,
    /// Those whose shell has ended, and left something running.
    lingering: Vec<Job>,
    hears_brake: bool,
}

struct Background {
    /// The job, or how it ended.
    job: Result<Job, String>,
    log: PathBuf,
    read: u64,
}

impl Jobs {
    pub(crate) fn keep_while_running(&self, job: Job) {
        let lingering = &mut lock(&self.0).lingering;
        lingering.push(job);
        lingering.retain_mut(Job::is_running);
    }

    /// Has them all end when `brake` is next pulled.
    pub(crate) fn end_on(&self, brake: &deskhand_toolbox::Brake) {
        if std::mem::replace(&mut lock(&self.0).hears_brake, true) {
            return;
        }
        let (all, brake) = (Arc::downgrade(&self.0), brake.clone());
        tokio::spawn(async move {
            brake.pulled().await;
            let Some(all) = all.upgrade() else { return };
            let all = &mut *lock(&all);
            all.numbered
                .iter_mut()
                .filter(|one| one.job.is_ok())
                .for_each(|one| one.job = Err("The user stopped it.".into()));
            (all.lingering, all.hears_brake) = Default::default();
        });
    }

    /// Returns the job's number. The first `read` bytes of its `log` have been shown.
    pub(crate) fn add(&self, job: Job, log: PathBuf, read: u64) -> usize {
        let numbered = &mut lock(&self.0).numbered;
        numbered.push(Background { job: Ok(job), log, read });
        numbered.len()
    }
}

impl Background {
    /// What it has printed since the last time, and how it ended if it has.
    fn news(&mut self, stops: bool) -> io::Result<(String, Option<String>)> {
        if let Ok(job) = &mut self.job
            && (stops || !job.is_running())
        {
            self.job =
                Err(job.exit_status().map_or("It was stopped.".into(), crate::shell::ending));
        }
        let (mut file, mut bytes) = (File::open(&self.log)?, Vec::new());
        file.seek(SeekFrom::Start(self.read))?;
        self.read += file.read_to_end(&mut bytes)? as u64;
        Ok((String::from_utf8_lossy(&bytes).into(), self.job.as_ref().err().cloned()))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    id: usize,
    stop: Option<bool>,
}

impl Tool for Jobs {
    type Args = Args;
    const NAME: &str = "job";
    const DESCRIPTION: &str = "Read a background command's new output, or stop it.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Run];

    fn summary(args: &Args) -> String {
        format!("{}{}", args.id, if args.stop == Some(true) { " stop" } else { "" })
    }

    async fn run(&self, args: Args, _: &Call<'_>) -> Result<Output, ToolError> {
        let start = Instant::now();
        loop {
            let news = lock(&self.0)
                .numbered
                .get_mut(args.id.wrapping_sub(1))
                .map(|job| job.news(args.stop == Some(true)));
            let unknown = || {
                ToolError::new(
                    Code::NotFound,
                    format!(
                        "There is no job {}. Jobs end with the Deskhand that started them.",
                        args.id
                    ),
                )
            };
            let (printed, ending) = news
                .ok_or_else(unknown)?
                .map_err(|error| ToolError::new(Code::ActionFailed, error.to_string()))?;
            if !printed.is_empty() || ending.is_some() || start.elapsed() > WATCH {
                let state = ending.unwrap_or("Still running.".into());
                return Ok(format!("{}\n[{state}]", printed.trim_end())
                    .trim_start()
                    .to_owned()
                    .into());
            }
            tokio::time::sleep(POLL).await;
        }
    }
}
