//! Puts questions to the user, if one is present, and measures the time spent waiting.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use crate::{Answer, Decision, Event, Events, Question, lock};

/// A front end that can put a question to the user.
#[async_trait]
pub trait Asker: Send + Sync {
    /// Whether a person would see a question on this front end now.
    fn is_attended(&self) -> bool;

    /// Whether this front end shows `question` even while unattended, provided that another one is attended.
    fn shows_unattended(&self, _question: &Question) -> bool {
        false
    }

    /// Shows the question and waits for the answer. The future is dropped if another asker answers first.
    async fn ask(&self, question: &Question) -> Answer;

    /// Like [`Self::ask`], for a front end on which the user can give a reason.
    async fn decide(&self, question: &Question) -> Decision {
        self.ask(question).await.into()
    }

    /// Asks for a line of text. With `is_secret`, the input is not echoed.
    async fn ask_text(&self, prompt: &str, is_secret: bool) -> Option<String>;
}

/// Asks the user through the front ends, and counts the time spent waiting for answers.
pub struct User {
    askers: Vec<Box<dyn Asker>>,
    /// Held for the length of a question, so that two are never open at once.
    question_lock: tokio::sync::Mutex<()>,
    events: Events,
    waits: Mutex<Waits>,
}

/// The time during which at least one wait was open. Calls can overlap, so waits can too.
#[derive(Default)]
struct Waits {
    finished: Duration,
    open: usize,
    open_since: Option<Instant>,
}

impl User {
    /// A user reached through any of `askers`. With no askers, the run is unattended.
    pub fn new(askers: impl IntoIterator<Item = Box<dyn Asker>>, events: Events) -> Self {
        Self {
            askers: askers.into_iter().collect(),
            question_lock: Default::default(),
            events,
            waits: Mutex::default(),
        }
    }

    fn attended(&self) -> Option<&dyn Asker> {
        self.askers.iter().map(Box::as_ref).find(|asker| asker.is_attended())
    }

    /// Whether a person would see a question now.
    pub fn is_present(&self) -> bool {
        self.attended().is_some()
    }

    /// The user's answer, or `None` with nobody to ask.
    pub async fn ask(&self, question: Question) -> Option<Answer> {
        Some(self.decide(question).await?.answer)
    }

    /// Like [`Self::ask`], with the reason that the user gave.
    pub async fn decide(&self, mut question: Question) -> Option<Decision> {
        let (_, _guard) = (self.attended()?, self.question_lock.lock().await);
        // A name from a file or a screen must not be able to start a line that looks like Deskhand's own.
        question.title = self.events.masked(&question.title).replace('\n', " ");
        question.detail = self.events.masked(&question.detail);
        question.change =
            question.change.map(|change| self.events.secrets().masked_change(&change).into());
        let askers = self
            .askers
            .iter()
            .filter(|asker| asker.is_attended() || asker.shows_unattended(&question));
        let mut asking: FuturesUnordered<_> = askers.map(|asker| asker.decide(&question)).collect();
        self.events.emit(Event::Question(question.clone()));
        let decision = self.waiting_for(asking.next()).await?;
        self.events.emit(Event::Answered { answer: decision.answer });
        Some(decision)
    }

    /// A line of text from the user, or `None` with nobody to ask.
    pub async fn ask_text(&self, prompt: &str, is_secret: bool) -> Option<String> {
        let (asker, _guard) = (self.attended()?, self.question_lock.lock().await);
        self.waiting_for(asker.ask_text(prompt, is_secret)).await
    }

    /// Runs `wait`, and counts its duration as waiting time, which the task's timeout leaves out.
    pub async fn waiting_for<T>(&self, wait: impl Future<Output = T>) -> T {
        struct WaitGuard<'a>(&'a Mutex<Waits>);
        impl Drop for WaitGuard<'_> {
            fn drop(&mut self) {
                let mut waits = lock(self.0);
                waits.open -= 1;
                if waits.open == 0
                    && let Some(since) = waits.open_since.take()
                {
                    waits.finished += since.elapsed();
                }
            }
        }
        {
            let mut waits = lock(&self.waits);
            waits.open += 1;
            waits.open_since.get_or_insert_with(Instant::now);
        }
        let _open = WaitGuard(&self.waits);
        wait.await
    }

    /// Whether Deskhand is waiting for the user now.
    pub fn is_waiting(&self) -> bool {
        lock(&self.waits).open_since.is_some()
    }

    /// All the time spent waiting for the user so far, an open question included.
    pub fn waited(&self) -> Duration {
        let waits = lock(&self.waits);
        waits.finished + waits.open_since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_wait_goes_on_after_an_overlapping_one_has_ended() {
        let user = User::new([], Events::default());
        let mut long = Box::pin(user.waiting_for(std::future::pending::<()>()));
        assert!(long.as_mut().now_or_never().is_none());
        assert!(user.waiting_for(async {}).now_or_never().is_some());
        assert!(user.is_waiting());
        drop(long);
        assert!(!user.is_waiting());
    }
}
