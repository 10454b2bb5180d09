//! The editor's thread, as the chat sees it: lines, and the wish to interrupt or to leave.

use std::collections::VecDeque;
use std::time::Duration;

use deskhand_agent::Inbox;
use deskhand_host::Host;
use deskhand_toolbox::tr;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::editor::{self, Input};
use super::{Screen, commands};
use crate::signals::Stop;
use crate::terminal::DIM;

/// A thread that reads a terminal which has gone away may never return.
const CLOSING: Duration = Duration::from_secs(2);

pub struct Console<'a> {
    screen: Screen,
    inputs: UnboundedReceiver<Input>,
    /// Lines that wait for the work in hand to end.
    waiting: VecDeque<String>,
    is_leaving: bool,
    stop: &'a Stop,
}

impl<'a> Console<'a> {
    pub fn open(host: &Host, screen: Screen, stop: &'a Stop) -> Self {
        let (send, inputs) = unbounded_channel();
        let (host, shared) = (host.clone(), screen.clone());
        std::thread::spawn(move || editor::edit(&host, &shared, &send));
        Self { screen, inputs, waiting: VecDeque::new(), is_leaving: false, stop }
    }

    /// Gives the terminal back as it was.
    pub async fn close(mut self) {
        self.screen.end();
        let _ =
            tokio::time::timeout(CLOSING, async { while self.inputs.recv().await.is_some() {} })
                .await;
    }

    pub fn leave(&mut self) {
        self.is_leaving = true;
    }

    pub fn put_first(&mut self, line: String) {
        if !line.is_empty() {
            self.waiting.push_front(line);
        }
    }

    async fn input(&mut self) -> Input {
        let input = tokio::select! {
            input = self.inputs.recv() => input.unwrap_or(Input::Leave),
            () = self.stop.requested() => Input::Leave,
        };
        self.is_leaving |= matches!(input, Input::Leave);
        input
    }

    /// The next thing to do, or `None` when the user leaves.
    pub async fn next_line(&mut self) -> Option<String> {
        let mut is_warned = false;
        while !self.is_leaving {
            if let Some(line) = self.waiting.pop_front() {
                return Some(line);
            }
            match self.input().await {
                Input::Line(line) => return Some(line),
                Input::Cancel if is_warned => self.leave(),
                Input::Cancel => {
                    is_warned = true;
                    self.screen
                        .say(DIM, &tr!("Press Ctrl+C again to leave.", "再按一次 Ctrl+C 退出。"));
                }
                Input::Escape | Input::Leave => {}
            }
        }
        None
    }

    /// Returns when the user interrupts. Until then, what they write goes to `inbox` or waits its turn.
    pub async fn interruption(&mut self, inbox: Option<&Inbox>) {
        let _busy = self.screen.busy();
        while !self.is_leaving {
            let Ok(input) = tokio::time::timeout(Duration::from_secs(1), self.input()).await else {
                self.screen.repaint();
                continue;
            };
            let Input::Line(line) = input else { return };
            match (commands::parse(&line), inbox) {
                (Some(("quit" | "exit", _)), _) => self.leave(),
                (None, Some(inbox)) => {
                    inbox.send(line);
                    self.screen.say(
                        DIM,
                        &tr!(
                            "  The model gets this after its current step. Esc gives it now.",
                            "  模型会在当前步骤之后收到。按 Esc 立即发送。"
                        ),
                    );
                }
                (_, Some(_)) => {
                    self.screen.say(
                        DIM,
                        &tr!(
                            "  This waits for the task to end. Esc ends it now.",
                            "  任务结束后执行。按 Esc 立即结束任务。"
                        ),
                    );
                    self.waiting.push_back(line);
                }
                (_, None) => self.waiting.push_back(line),
            }
        }
    }

    /// Runs `work`, unless the user interrupts it.
    pub async fn during<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            done = work => Some(done),
            () = self.interruption(None) => None,
        }
    }
}
