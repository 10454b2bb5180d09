//! Enforces a task's limits, and asks the user whether to extend them.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use deskhand_toolbox::{Answer, Outcome, Question, Tokens, User, lock, tr};

use crate::Halt;

/// The shortest sleep, which keeps the loop from spinning when the clock stops near zero.
const RECHECK: Duration = Duration::from_millis(50);

/// The limits on one task.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The number of requests to the model.
    pub max_iterations: u32,
    /// The running time, not counting waits for the user.
    pub task_timeout: Duration,
    /// The total of input and output tokens.
    pub token_budget: Option<u64>,
    /// The total cost of the tokens.
    pub cost_budget: Option<f64>,
}

/// Counts the turns and tokens of a task and its sub-agents. Each yes from the user extends the turn limit by its
/// original amount.
#[derive(Default)]
pub(crate) struct Budget(Mutex<Spent>);

#[derive(Clone, Copy, Default)]
pub(crate) struct Spent {
    pub turns: u32,
    pub usage: Tokens,
    /// The turns that had been taken when the user last allowed more.
    extended_at: u32,
    is_extension_refused: bool,
}

impl Budget {
    pub(crate) fn spent(&self) -> Spent {
        *lock(&self.0)
    }

    /// Counts a turn, and returns its number.
    pub(crate) fn add_turn(&self) -> u32 {
        let mut spent = lock(&self.0);
        spent.turns += 1;
        spent.turns
    }

    pub(crate) fn add_usage(&self, usage: Tokens) {
        lock(&self.0).usage += usage;
    }

    pub(crate) async fn allow_turn(&self, limits: Limits, user: &User) -> Result<(), Halt> {
        let Spent { turns: turns_so_far, usage, extended_at, is_extension_refused } = self.spent();
        let (tokens, cost) = (usage.input.saturating_add(usage.output), usage.cost.unwrap_or(0.0));
        if limits.token_budget.is_some_and(|budget| tokens >= budget) {
            return Err(unfinished(&tr!("{tokens} tokens", tokens), "token_budget"));
        }
        if limits.cost_budget.is_some_and(|budget| cost >= budget) {
            return Err(unfinished(
                &tr!("a cost of {cost}", cost = format!("{cost:.4}")),
                "cost_budget",
            ));
        }
        if turns_so_far - extended_at >= limits.max_iterations {
            let used = tr!("{turns_so_far} model calls", turns_so_far);
            if is_extension_refused || !may_go_on(user, &used).await {
                lock(&self.0).is_extension_refused = true;
                return Err(unfinished(&used, "max_iterations"));
            }
            lock(&self.0).extended_at = turns_so_far;
        }
        Ok(())
    }
}

/// Times a task. Each yes from the user extends the limit by its original amount.
pub(crate) struct Timer<'a> {
    limit: Duration,
    allowed: Duration,
    user: &'a User,
    started: Instant,
    waited_before: Duration,
}

impl<'a> Timer<'a> {
    pub(crate) fn new(limit: Duration, user: &'a User) -> Self {
        Self { limit, allowed: limit, user, started: Instant::now(), waited_before: user.waited() }
    }

    /// Runs `work` within the time limit. At the limit, `work` is not polled while the user is asked for more time.
    pub(crate) async fn timed<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Halt> {
        let mut work = std::pin::pin!(work);
        loop {
            // A wait for the user stops the clock, so the time is worked out again after a sleep.
            let left = self.time_left();
            if left.is_zero() && !self.user.is_waiting() {
                let used = tr!("{seconds} seconds", seconds = self.allowed.as_secs());
                if !may_go_on(self.user, &used).await {
                    return Err(unfinished(&used, "task_timeout"));
                }
                self.allowed += self.limit;
            } else if let Ok(done) = tokio::time::timeout(left.max(RECHECK), &mut work).await {
                return Ok(done);
            }
        }
    }

    fn time_left(&self) -> Duration {
        let waited = self.user.waited().saturating_sub(self.waited_before);
        self.allowed.saturating_sub(self.started.elapsed().saturating_sub(waited))
    }
}

async fn may_go_on(user: &User, used: &str) -> bool {
    let title = tr!("The task has taken {used}. Go on?", used);
    matches!(user.ask(Question::new(title, "")).await, Some(Answer::Once | Answer::Always))
}

fn unfinished(used: &str, setting: &str) -> Halt {
    let why = tr!(
        "The task is unfinished after {used}. To allow more, raise {setting} under [agent] in config.toml.",
        used,
        setting
    );
    Halt(Outcome::Limit, why)
}
