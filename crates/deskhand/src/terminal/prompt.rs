//! Asks the user questions at the terminal.

use std::io::{ErrorKind, IsTerminal, Write, stderr, stdin};

use async_trait::async_trait;
use deskhand_toolbox::{Answer, Asker, Question, tr};

use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use super::diff::Diff;
use super::line::{Line, paint_wrapped};
use super::{BOLD, PLAIN, Size, YELLOW, escape_controls, write_stderr};

/// After a longer detail the title has scrolled away, so it is printed again.
const VISIBLE_LINES: usize = 15;

pub struct Prompt;

impl Prompt {
    /// Returns a prompt if standard input and standard error are terminals, so that a user can see and answer it.
    pub fn if_user_is_present() -> Option<Box<dyn Asker>> {
        (stdin().is_terminal() && stderr().is_terminal()).then(|| Box::new(Self) as Box<dyn Asker>)
    }
}

#[async_trait]
impl Asker for Prompt {
    fn is_attended(&self) -> bool {
        true
    }

    async fn ask_text(&self, prompt: &str, is_secret: bool) -> Option<String> {
        if !is_secret {
            return read_line(&format!("{}:", escape_controls(prompt))).await;
        }
        let prompt = tr!("{prompt} (not shown): ", prompt = escape_controls(prompt));
        match tokio::task::spawn_blocking(move || rpassword::prompt_password(prompt)).await.ok()? {
            // Ctrl+C is not an answer. Its signal is about to cancel the work that asked.
            Err(error) if error.kind() == ErrorKind::Interrupted => std::future::pending().await,
            typed => typed.ok(),
        }
    }

    async fn ask(&self, question: &Question) -> Answer {
        discard_type_ahead().await;
        write_stderr(&render_question(question));
        loop {
            // The end of the input, or a failure to read it, is a no.
            let line =
                read_line(&format!("{} >", choices(question))).await.unwrap_or_else(|| "n".into());
            if let Some(answer) = parse_answer(&line, question) {
                return answer;
            }
        }
    }
}

pub fn render_question(question: &Question) -> String {
    let width = Size::now().width;
    let title = paint_wrapped(YELLOW.bold(), &question.title, width);
    let detail: String = match question.change {
        Some(_) => Diff::parse(&question.detail).rows(width).collect(),
        None => {
            let rows = question
                .detail
                .lines()
                .flat_map(|line| Line::new(PLAIN, line).cut(width.saturating_sub(4)));
            rows.map(|row| format!("  │ {row}\n")).collect()
        }
    };
    format!("{title}{detail}{}", if detail.lines().count() > VISIBLE_LINES { &title } else { "" })
}

pub fn choices(question: &Question) -> String {
    match question.always.as_deref().map(escape_controls) {
        Some(scope) => {
            tr!("[y] once  [a] always: {scope}  [n] no", scope)
        }
        None => tr!("[y] yes  [n] no"),
    }
}

pub fn parse_answer(line: &str, question: &Question) -> Option<Answer> {
    match line.trim().to_lowercase().as_str() {
        "y" | "yes" | "once" | "是" => Some(Answer::Once),
        "a" | "always" | "总是" if question.always.is_some() => Some(Answer::Always),
        "n" | "no" | "否" => Some(Answer::No),
        _ => None,
    }
}

/// A terminal read cannot be cancelled. If its question is answered elsewhere, the next question reuses the read.
static PENDING_READ: Mutex<Option<JoinHandle<Option<String>>>> = Mutex::const_new(None);

/// Discards input from before the question, typed by the user or a desktop step, so that it cannot answer it.
async fn discard_type_ahead() {
    PENDING_READ.lock().await.take_if(|reading| reading.is_finished());
    #[cfg(unix)]
    let _ = rustix::termios::tcflush(stdin(), rustix::termios::QueueSelector::IFlush);
}

async fn read_line(prompt: &str) -> Option<String> {
    let _ = write!(anstream::stderr(), "{BOLD}{prompt}{BOLD:#} ");
    let mut reading = PENDING_READ.lock().await;
    let line = reading
        .get_or_insert_with(|| tokio::task::spawn_blocking(|| stdin().lines().next()?.ok()))
        .await;
    *reading = None;
    line.ok()?
}
