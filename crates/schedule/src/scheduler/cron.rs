//! Lines in the user's crontab. Each ends with its job's id, and all other lines are kept byte for byte.

use std::fs;

use tokio::process::Command;

use super::Job;
use crate::command::output;
use crate::trigger::Wake;

pub(super) fn is_available() -> bool {
    which::which("crontab").is_ok()
}

/// Whether no cron daemon runs. That cannot be told where the processes of other users are hidden.
pub(super) fn is_stopped() -> bool {
    let mut processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    fs::metadata("/proc/1/comm").is_ok()
        && !processes.any(|process| {
            fs::read_to_string(process.path().join("comm")).is_ok_and(|name| name.contains("cron"))
        })
}

/// Quotes `word` for cron and then the shell.
///
/// Cron takes `%` for a line break, unless a backslash precedes it. Some crons then remove that backslash and some
/// leave it to the shell, so it stands outside the quotes. Some also halve a pair of backslashes, so no two touch.
fn quote(word: &str) -> String {
    let inner = word.chars().map(|c| match c {
        '\'' => r#"'"'"'"#.into(),
        '%' => r"'\%'".into(),
        '\\' => r"\''".into(),
        c => String::from(c),
    });
    format!("'{}'", inner.collect::<String>())
}

fn lines(job: &Job) -> String {
    let command = job.words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
    let line = |wake: &Wake| {
        let times = match *wake {
            Wake::Daily { hour, minute } => format!("{minute} {hour}"),
            Wake::Hourly { minute } => format!("{minute} *"),
            Wake::Minutes(1) => "* *".into(),
            Wake::Minutes(period) => format!("*/{period} *"),
        };
        // Cron would mail any output, and the schedule has its own log.
        format!("{times} * * * {command} >/dev/null 2>&1 # {}\n", job.id)
    };
    job.wakes.iter().map(line).collect()
}

/// `crontab` with `lines` in place of those of the job `id`.
fn replace(crontab: &[u8], id: &str, lines: &str) -> Vec<u8> {
    let mark = format!(" # {id}");
    let others = crontab.split_inclusive(|&byte| byte == b'\n');
    let mut kept = others
        .filter(|line| !line.trim_ascii_end().ends_with(mark.as_bytes()))
        .collect::<Vec<_>>()
        .concat();
    kept.extend(kept.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
    [&kept, lines.as_bytes()].concat()
}

async fn edit(id: &str, lines: &str) -> Result<(), String> {
    // Any other failure must not pass for an empty crontab, since writing would then wipe the user's own lines.
    let is_empty = |why: &str| why.contains("no crontab") || why.contains("No such file");
    let old = match output(Command::new("crontab").arg("-l").env("LC_ALL", "C"), b"").await {
        Err(why) if is_empty(&why) => Vec::new(),
        old => old?,
    };
    output(Command::new("crontab").arg("-"), &replace(&old, id, lines)).await.map(drop)
}

pub(super) async fn install(job: &Job) -> Result<(), String> {
    edit(&job.id, &lines(job)).await
}

pub(super) async fn uninstall(id: &str) -> Result<(), String> {
    edit(id, "").await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_jobs_own_lines_change() {
        let (job, own) = (
            Job::sample("/bin/deskhand", "/a"),
            b"# caf\xe9\n1 2 * * * backup # deskhand-a-12".as_slice(),
        );
        let added = replace(own, &job.id, &lines(&job));
        let command = "'/bin/deskhand' 'schedule' 'wake' '/a' >/dev/null 2>&1 # deskhand-a-1";
        assert_eq!(
            added,
            [own, format!("\n30 8 * * * {command}\n35 * * * * {command}\n").as_bytes()].concat()
        );
        assert_eq!(replace(&added, &job.id, &lines(&job)), added);
        assert_eq!(replace(&added, &job.id, ""), [own, b"\n"].concat());
    }

    #[cfg(unix)]
    #[test]
    fn a_path_reaches_the_program_as_it_is_under_either_kind_of_cron() {
        let path = r#"/李 O'Neil/100%/a\\b\%\'/$(id) `id` "x" #*;\"#;
        let quoted = quote(path);
        assert!(!quoted.replace(r"\%", "").contains('%') && !quoted.contains(r"\\"));
        for line in [quoted.replace(r"\%", "%"), quoted] {
            let printed = std::process::Command::new("sh")
                .args(["-c", &format!("printf %s {line}")])
                .output();
            assert_eq!(printed.unwrap().stdout, path.as_bytes());
        }
    }
}
