//! A worker's side of the connection.

use std::io::{self, Write};
use std::sync::Arc;

use async_trait::async_trait;
use deskhand_toolbox::{Answer, Asker, Question, ToolError};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};
use tokio::sync::Mutex;

use super::message::{Greeting, Message};
use crate::format::Values;
use crate::rows::{NextRow, RowEnd};
use crate::{Result, failed};

/// The connection to the process that started this one, which gives it rows and answers its questions.
#[derive(Clone)]
pub struct Worker {
    greeting: Arc<Greeting>,
    replies: Arc<Mutex<Lines<BufReader<Stdin>>>>,
}

fn lost(error: io::Error) -> ToolError {
    failed(format!("The run that started this job is gone: {error}."))
}

async fn receive<T: DeserializeOwned>(lines: &mut Lines<BufReader<Stdin>>) -> io::Result<T> {
    Ok(serde_json::from_str(&lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?)?)
}

fn send(message: &Message) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(message)?)
}

impl Worker {
    /// Connects over the standard streams.
    pub async fn connect() -> Result<Self> {
        let mut replies = BufReader::new(tokio::io::stdin()).lines();
        let greeting = Arc::new(receive(&mut replies).await.map_err(lost)?);
        Ok(Self { greeting, replies: Arc::new(replies.into()) })
    }

    /// Shows `text` to the user.
    pub fn notice(text: &str) {
        // The next request reports a broken connection.
        send(&Message::Notice(text.into())).ok();
    }

    async fn request<T: DeserializeOwned>(&self, message: Message) -> Result<T> {
        let mut replies = self.replies.lock().await;
        send(&message).map_err(lost)?;
        receive(&mut replies).await.map_err(lost)
    }

    pub(crate) fn parameters(&self) -> Vec<String> {
        self.greeting.columns.clone()
    }

    pub(crate) async fn begin(&self) -> Result<Option<NextRow>> {
        self.request(Message::Begin).await
    }

    pub(crate) async fn end(&self, end: RowEnd) -> Result<()> {
        self.request(Message::End(end)).await
    }

    pub(crate) async fn settle(&self, row: u64, is_stored: bool, values: Values) -> Result<()> {
        self.request(Message::Settle { row, is_stored, values }).await
    }
}

#[async_trait]
impl Asker for Worker {
    fn is_attended(&self) -> bool {
        self.greeting.is_attended
    }

    async fn ask(&self, question: &Question) -> Answer {
        self.request::<Option<_>>(Message::Ask(question.clone()))
            .await
            .ok()
            .flatten()
            .unwrap_or(Answer::No)
    }

    async fn ask_text(&self, prompt: &str, is_secret: bool) -> Option<String> {
        self.request(Message::AskText { prompt: prompt.into(), is_secret }).await.ok()?
    }
}
