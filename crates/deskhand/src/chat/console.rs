//! The chat's end of the line editor's thread. It passes the input on to the session.

use std::convert::Infallible;
use std::time::Duration;

use deskhand_config::Config;
use deskhand_session::{Op, SessionHandle};
use deskhand_toolbox::tr;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::editor::{self, Input};
use super::screen::Screen;
use crate::signals::ShutdownSignal;
use crate::terminal::DIM;

/// How often the status line's clock is redrawn.
const CLOCK_TICK: Duration = Duration::from_secs(1);
/// Limits the wait for the editor's thread, which may never return from reading a closed terminal.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Console<'a> {
    screen: Screen,
    inputs: UnboundedReceiver<Input>,
    stop: &'a ShutdownSignal,
}

impl<'a> Console<'a> {
    pub fn open(
        config: &Config,
        screen: Screen,
        first_line: Option<String>,
        stop: &'a ShutdownSignal,
    ) -> Self {
        let (send, inputs) = unbounded_channel();
        let (config, shared) = (config.clone(), screen.clone());
        std::thread::spawn(move || editor::edit(&config, &shared, first_line.as_deref(), send));
        Self { screen, inputs, stop }
    }

    /// Stops the line editor, which restores the terminal's mode.
    pub async fn close(mut self) {
        self.screen.change(|state| state.is_ended = true);
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, async {
            while self.inputs.recv().await.is_some() {}
        })
        .await;
    }

    /// Submits the user's input to `session`, until this future is dropped.
    pub async fn forward(&mut self, session: &SessionHandle) -> Infallible {
        let mut is_warned = false;
        loop {
            let input = self.input().await;
            let was_warned = std::mem::take(&mut is_warned);
            let op = match input {
                Input::Op(op) => op,
                Input::NextMode => {
                    let Some(mode) = self.screen.state().status.mode else { continue };
                    Op::SetMode(mode.next())
                }
                Input::Cancel if self.is_busy() => Op::Interrupt,
                Input::Cancel if !was_warned => {
                    is_warned = true;
                    self.screen.print(DIM, &tr!("Press Ctrl+C again to leave."));
                    continue;
                }
                Input::Cancel | Input::Quit => break,
            };
            session.submit(op);
        }
        session.submit(Op::Shutdown);
        std::future::pending().await
    }

    fn is_busy(&self) -> bool {
        self.screen.state().status.is_busy()
    }

    async fn input(&mut self) -> Input {
        loop {
            tokio::select! {
                input = self.inputs.recv() => return input.unwrap_or(Input::Quit),
                () = self.stop.requested() => return Input::Quit,
                () = tokio::time::sleep(CLOCK_TICK) => if self.is_busy() {
                    self.screen.repaint();
                },
            }
        }
    }
}
