//! Asking at the terminal.

use std::io::{ErrorKind, IsTerminal, Write, stderr, stdin};

use anstyle::Style;
use async_trait::async_trait;
use deskhand_toolbox::{Answer, Asker, Question};

use super::{BOLD, DIM, GREEN, RED, YELLOW, aside, harmless};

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
        let prompt = format!("{} (not shown): ", harmless(prompt));
        match tokio::task::spawn_blocking(move || rpassword::prompt_password(prompt)).await.ok()? {
            // Ctrl+C is no answer. Its signal is on the way, and ends the work that asked.
            Err(error) if error.kind() == ErrorKind::Interrupted => std::future::pending().await,
            typed => typed.ok(),
        }
    }

    async fn ask(&self, question: &Question) -> Answer {
        aside("", YELLOW.bold(), &question.title);
        let is_diff = question.detail.starts_with("@@");
        for line in question.detail.lines() {
            let style = match line.bytes().next() {
                Some(b'+') if is_diff => GREEN,
                Some(b'-') if is_diff => RED,
                Some(b'@') if is_diff => DIM,
                _ => Style::new(),
            };
            aside("  │ ", style, if line.is_empty() { " " } else { line });
        }
        if question.detail.lines().count() > LINES_IN_SIGHT {
            aside("", YELLOW.bold(), &question.title);
        }
        let choices = match &question.always {
            Some(scope) => format!("[y] once  [a] always: {}  [n] no", harmless(scope)),
            None => "[y] yes  [n] no".into(),
        };
        loop {
            // The end of the input, or a failure to read it, is a no.
            let line = read_line(&format!("{choices} >")).await.unwrap_or_else(|| "n".into());
            match line.trim().to_lowercase().as_str() {
                "y" | "yes" | "once" | "是" => return Answer::Once,
                "a" | "always" if question.always.is_some() => return Answer::Always,
                "n" | "no" | "否" => return Answer::No,
                _ => {}
            }
        }
    }
}

async fn read_line(prompt: &str) -> Option<String> {
    let _ = write!(anstream::stderr(), "{BOLD}{prompt}{BOLD:#} ");
    tokio::task::spawn_blocking(|| stdin().lines().next()).await.ok()??.ok()
}
