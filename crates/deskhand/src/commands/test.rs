//! `deskhand test`. Each script runs in a process of its own, whose events make the report.

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use deskhand_platform::HAS_PRIVATE_DESKTOPS;
use deskhand_process::Job;
use deskhand_toolbox::files;
use deskhand_watch::{Case, Verdict};
use futures_util::{StreamExt, stream};
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::args::TestArgs;
use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal, terminal};

pub async fn test(args: TestArgs, stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    let is_own = |(_, index): &(PathBuf, u64)| args.shard.is_none_or(|shard| shard.takes(*index));
    let numbered = find_scripts(&args.paths)?.into_iter().zip(0..);
    let scripts: Vec<_> = numbered.filter(is_own).map(|(script, _)| script).collect();
    if let Some(folder) = &args.report {
        std::fs::create_dir_all(folder)
            .map_err(|error| files::failure("create", folder, &error))?;
    }
    // Scripts that share one screen must take turns.
    let jobs =
        args.jobs.or(std::thread::available_parallelism().ok()).filter(|_| HAS_PRIVATE_DESKTOPS);
    let program = super::current_executable()?;
    super::offscreen::forward_stop_key(stop);
    let runs = stream::iter(&scripts)
        .take_until(stop.requested())
        .map(|script| run(&program, script, &args, stop));
    let ended = runs.buffer_unordered(jobs.map_or(1, NonZeroUsize::get));
    let mut cases: Vec<_> = ended.inspect(print_case).collect().await;
    cases.sort_by(|one, other| one.name.cmp(&other.name));

    let passed = cases.iter().filter(|case| case.verdict() == Verdict::Passed).count();
    terminal::report(&format!("{passed} of {} scripts passed.", scripts.len()));
    if let Some(folder) = &args.report {
        let page = folder.join("report.html");
        files::write_own(&folder.join("junit.xml"), deskhand_watch::junit(&cases).as_bytes())?;
        files::write_own(&page, deskhand_watch::html(&cases).as_bytes())?;
        terminal::report(&format!("The report: {}", page.display()));
    }
    if stop.is_requested() {
        return Ok(Exit::Stopped);
    }
    Ok(if passed == scripts.len() { Exit::Done } else { Exit::Failed })
}

fn print_case(case: &Case) {
    let (style, word, why) = match case.verdict() {
        Verdict::Passed => (terminal::GREEN, "ok", String::new()),
        Verdict::Failed(why) | Verdict::Broken(why) => (terminal::RED, "FAIL", format!("\n{why}")),
    };
    let text = format!("{} ({:.1} s){why}", case.name, case.elapsed.as_secs_f64());
    terminal::print_status_line(style, word, &text);
}

/// The scripts, in an order that is the same on every machine of a sharded run.
fn find_scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Fatal> {
    let is_test = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        path.is_file()
            && name.ends_with(".md")
            && !name.starts_with('_')
            && !name.starts_with("readme")
    };
    let mut scripts = Vec::new();
    for path in paths {
        if !path.exists() {
            let advice =
                "Name a script's file, or a folder of them; `script run` takes a saved name";
            return Err(Fatal(
                Exit::Misconfigured,
                format!("There is no {}. {advice}.", path.display()),
            ));
        }
        for entry in ignore::WalkBuilder::new(path).standard_filters(false).hidden(true).build() {
            let entry = entry
                .map_err(|error| Fatal(Exit::Misconfigured, format!("{error}. Check the path.")))?;
            if is_test(entry.path()) || (entry.depth() == 0 && entry.path().is_file()) {
                scripts.push(entry.into_path());
            }
        }
    }
    scripts.sort();
    scripts.dedup();
    match scripts.is_empty() {
        true => Err(Fatal(
            Exit::Misconfigured,
            "There is no script there. A script is a file that ends in .md.".into(),
        )),
        false => Ok(scripts),
    }
}

async fn run(program: &Path, script: &Path, args: &TestArgs, stop: &ShutdownSignal) -> Case {
    let mut command = super::offscreen::command(program, HAS_PRIVATE_DESKTOPS);
    let flags = [("--yes", args.yes), ("--accept", args.accept)]
        .into_iter()
        .filter_map(|(flag, is_set)| is_set.then_some(flag));
    command
        .args(["script", "run", "--json", "--as-test"])
        .args(flags)
        .arg(Path::new(".").join(script));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let start = Instant::now();
    let (printed, log) = output(command, stop)
        .await
        .unwrap_or_else(|error| (String::new(), format!("Cannot run it: {error}.")));
    let events = printed.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    Case { name: script.display().to_string(), events, log, elapsed: start.elapsed() }
}

async fn output(
    command: tokio::process::Command,
    stop: &ShutdownSignal,
) -> io::Result<(String, String)> {
    async fn read_all(mut pipe: impl AsyncRead + Unpin) -> io::Result<String> {
        let mut bytes = Vec::new();
        pipe.read_to_end(&mut bytes).await?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }
    let mut job = Job::spawn(command)?;
    let (_, stdout, stderr) = job.take_pipes().ok_or(io::ErrorKind::BrokenPipe)?;
    let end = async move {
        tokio::select! {
            _ = job.wait() => {}
            () = stop.requested() => job.terminate().await,
        }
    };
    let (printed, log, ()) = tokio::join!(read_all(stdout), read_all(stderr), end);
    Ok((printed?, log?))
}
