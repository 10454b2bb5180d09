//! Asking at the terminal.

use std::io::{ErrorKind, IsTerminal, Write, stderr, stdin};

use async_trait::async_trait;
use deskhand_toolbox::{Answer, Asker, Question, tr};

use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use super::{BOLD, PLAIN, YELLOW, harmless, paint, paint_diff, show};

/// After more lines than this, the question has scrolled away and is put again.
const LINES_IN_SIGHT: usize = 15;

pub struct Prompt;

impl Prompt {
    /// A user is present who can both see a question and type an answer.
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
            return read_line(&format!("{}:", harmless(prompt))).await;
        }
        let prompt = tr!("{} (not shown): ", "{}（不显示）：", harmless(prompt));
        match tokio::task::spawn_blocking(move || rpassword::prompt_password(prompt)).await.ok()? {
            // Ctrl+C is no answer. Its signal is on the way, and ends the work that asked.
            Err(error) if error.kind() == ErrorKind::Interrupted => std::future::pending().await,
            typed => typed.ok(),
        }
    }

    async fn ask(&self, question: &Question) -> Answer {
        forget_typed_ahead().await;
        show(&painted(question));
        loop {
            // The end of the input, or a failure to read it, is a no.
            let line =
                read_line(&format!("{} >", choices(question))).await.unwrap_or_else(|| "n".into());
            if let Some(answer) = answer_in(&line, question) {
                return answer;
            }
        }
    }
}

pub fn painted(question: &Question) -> String {
    let title = paint("", YELLOW.bold(), &question.title);
    let detail = match question.change {
        Some(_) => paint_diff("  │ ", &question.detail),
        None => paint("  │ ", PLAIN, &question.detail),
    };
    format!("{title}{detail}{}", if detail.lines().count() > LINES_IN_SIGHT { &title } else { "" })
}

pub fn choices(question: &Question) -> String {
    match question.always.as_deref().map(harmless) {
        Some(scope) => {
            tr!("[y] once  [a] always: {scope}  [n] no", "[y] 仅此一次  [a] 总是：{scope}  [n] 否")
        }
        None => tr!("[y] yes  [n] no", "[y] 是  [n] 否"),
    }
}

pub fn answer_in(line: &str, question: &Question) -> Option<Answer> {
    match line.trim().to_lowercase().as_str() {
        "y" | "yes" | "once" | "是" => Some(Answer::Once),
        "a" | "always" | "总是" if question.always.is_some() => Some(Answer::Always),
        "n" | "no" | "否" => Some(Answer::No),
        _ => None,
    }
}

/// A read of the terminal cannot be called off. One whose question was answered elsewhere serves the next.
static READING: Mutex<Option<JoinHandle<Option<String>>>> = Mutex::const_new(None);

/// What was typed before a question, by the user or by a desktop step, is no answer to it.
async fn forget_typed_ahead() {
    READING.lock().await.take_if(|reading| reading.is_finished());
    #[cfg(unix)]
    let _ = rustix::termios::tcflush(stdin(), rustix::termios::QueueSelector::IFlush);
}

async fn read_line(prompt: &str) -> Option<String> {
    let _ = write!(anstream::stderr(), "{BOLD}{prompt}{BOLD:#} ");
    let mut reading = READING.lock().await;
    let line = reading
        .get_or_insert_with(|| tokio::task::spawn_blocking(|| stdin().lines().next()?.ok()))
        .await;
    *reading = None;
    line.ok()?
}
