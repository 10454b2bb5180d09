//! How long a task may go on, and asking the user for more.

use std::time::{Duration, Instant};

use deskhand_toolbox::{Answer, Outcome, Question, User};

use crate::Halt;

/// The limits on one task.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The number of requests to the model.
    pub max_iterations: u32,
    /// The time, not counting waits for the user.
    pub task_timeout: Duration,
}

/// What a task has left. Each yes from the user grants the limit once more.
pub(crate) struct Budget<'a> {
    limits: Limits,
    allowed: Limits,
    user: &'a User,
    started: Instant,
    waited_before: Duration,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(limits: Limits, user: &'a User) -> Self {
        Self {
            limits,
            allowed: limits,
            user,
            started: Instant::now(),
            waited_before: user.waited(),
        }
    }

    pub(crate) async fn allow_turn(&mut self, turns_so_far: u32) -> Result<(), Halt> {
        if turns_so_far >= self.allowed.max_iterations {
            self.ask_to_go_on(&format!("{turns_so_far} model calls"), "max_iterations").await?;
            self.allowed.max_iterations = turns_so_far.saturating_add(self.limits.max_iterations);
        }
        Ok(())
    }

    /// Runs `work` for as long as there is time. It rests while the user is asked for more.
    pub(crate) async fn timed<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Halt> {
        let mut work = std::pin::pin!(work);
        loop {
            // A wait for the user stops the clock, so the time is worked out again after a sleep.
            let left = self.time_left();
            if left.is_zero() && !self.user.is_awaited() {
                let used = format!("{} seconds", self.allowed.task_timeout.as_secs());
                self.ask_to_go_on(&used, "task_timeout").await?;
                self.allowed.task_timeout += self.limits.task_timeout;
            } else if let Ok(done) = tokio::time::timeout(left.max(RECHECK), &mut work).await {
                return Ok(done);
            }
        }
    }

    fn time_left(&self) -> Duration {
        let waited = self.user.waited().saturating_sub(self.waited_before);
        self.allowed.task_timeout.saturating_sub(self.started.elapsed().saturating_sub(waited))
    }

    async fn ask_to_go_on(&self, used: &str, setting: &str) -> Result<(), Halt> {
        let title = format!("The task has taken {used}. Go on?");
        match self.user.ask(Question::new(title, "")).await {
            Some(Answer::Once | Answer::Always) => Ok(()),
            Some(Answer::No) | None => Err(Halt(
                Outcome::Limit,
                format!(
                    "The task is unfinished after {used}. To allow more, raise {setting} under [agent] in config.toml."
                ),
            )),
        }
    }
}

/// The shortest sleep, which keeps the loop from spinning when the clock stops near zero.
const RECHECK: Duration = Duration::from_millis(50);
