//! The chat. It lives in the terminal's own scrollback: what is finished is printed once, and only
//! the last few rows are ever drawn again.
//!
//! The line editor is up all the time, on a thread of its own, so the user can type while a task runs.

mod commands;
mod completion;
mod console;
mod editor;
mod mentions;
mod paste;
mod screen;

use std::io::IsTerminal;

use console::Console;
use deskhand_host::{Host, Options, Workbench};
use deskhand_toolbox::{Events, Output, tr};
use screen::Screen;

use crate::args::AgentArgs;
use crate::commands::{host_for_task, wizard::wizard};
use crate::signals::Stop;
use crate::terminal::{self, DIM, RED};
use crate::{Exit, Fatal};

struct Chat<'a, 'b> {
    bench: Workbench,
    console: &'a mut Console<'b>,
    screen: Screen,
}

pub async fn chat(args: AgentArgs, stop: &Stop) -> Result<Exit, Fatal> {
    if args.manner.json
        || !(std::io::stdin().is_terminal()
            && std::io::stdout().is_terminal()
            && std::io::stderr().is_terminal())
    {
        let why = "The chat needs a terminal, and has no JSON form. `deskhand run TASK` does one task, and `deskhand --help` lists the commands.";
        return Err(Fatal(Exit::Misconfigured, why.into()));
    }
    let host = stop.or(host_with_model()).await?;
    let screen = Screen::default();
    screen.say(
        DIM,
        &tr!(
            "Deskhand {}. /help lists the commands and keys.",
            "Deskhand {}。输入 /help 查看命令和按键。",
            env!("CARGO_PKG_VERSION")
        ),
    );
    let mut console = Console::open(&host, screen.clone(), stop);
    let ended = converse(&host, &args, &mut console, screen).await;
    console.close().await;
    if let Some(id) = ended? {
        terminal::hint(&args.way_on("deskhand", &id));
    }
    Ok(if stop.is_requested() { Exit::Stopped } else { Exit::Done })
}

async fn host_with_model() -> Result<Host, Fatal> {
    let host = host_for_task().await?;
    if host.has_model().await {
        return Ok(host);
    }
    wizard(&host).await?;
    Ok(Host::load()?)
}

/// Returns the id of the last conversation, if it is stored.
async fn converse(
    host: &Host,
    args: &AgentArgs,
    console: &mut Console<'_>,
    screen: Screen,
) -> Result<Option<String>, Fatal> {
    let listener = screen.clone();
    let options = Options {
        events: Events::default().with(move |event| listener.show(event)),
        asker: Some(Box::new(screen.clone())),
        ..args.manner.options(&[])
    };
    let Some(bench) = console.during(host.workbench(args.opening(), options)).await else {
        return Ok(None);
    };
    let mut chat = Chat { bench: bench?, console, screen };
    chat.screen.use_model(&chat.bench.model);
    chat.screen.begin(&chat.bench.conversation);
    while let Some(line) = chat.console.next_line().await {
        let done = match commands::parse(&line) {
            Some((name, rest)) => chat.command(name, rest).await,
            None => chat.task(&line, Output::default()).await,
        };
        if let Err(Fatal(_, why)) = done {
            chat.screen.say(RED, &why);
        }
        chat.screen.print("\n");
    }
    let Workbench { session, conversation, .. } = chat.bench;
    session.close().await;
    Ok(conversation.is_stored().then_some(conversation.id))
}

impl Chat<'_, '_> {
    async fn task(&mut self, task: &str, mut attached: Output) -> Result<(), Fatal> {
        mentions::attach(task, &self.bench.session.toolbox, &mut attached).await?;
        let inbox = self.bench.inbox.clone();
        self.bench.run(task, attached, self.console.interruption(Some(&inbox))).await;
        self.console.put_first(inbox.take().join("\n"));
        Ok(())
    }
}
