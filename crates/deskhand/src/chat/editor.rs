//! The line editor's thread, which reads the keyboard and draws the [`Screen`].

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_config::Config;
use deskhand_session::{Op, slash};
use deskhand_toolbox::tr;
use reedline::{
    Color, ColumnarMenu, EditCommand, ExternalOutput, Highlighter, HistoryItem, MenuBuilder,
    Prompt, PromptEditMode, PromptHistorySearch, Reedline, ReedlineMenu, Signal, StatusLine,
    StyledText,
};
use tempfile::NamedTempFile;
use tokio::sync::mpsc::UnboundedSender;

use super::burst::PasteDetector;
use super::completion::Completion;
use super::history::InputHistory;
use super::keys::{HostCommand, KeyHandler, MENU};
use super::paste::{self, Pastes};
use super::screen::Screen;
use crate::terminal::{self, DIM, PLAIN, RED};

/// The editor's poll interval, which bounds the delay before new output appears.
const POLL_INTERVAL: Duration = Duration::from_millis(30);

pub enum Input {
    Op(Op),
    NextMode,
    /// Ctrl+C on an empty line.
    Cancel,
    Quit,
}

/// Passes on what the user has entered.
#[derive(Clone)]
struct Outbox {
    screen: Screen,
    pastes: Pastes,
    inputs: UnboundedSender<Input>,
}

impl Outbox {
    fn send(&self, input: Input) {
        // Nobody listens once the chat is closing.
        let _ = self.inputs.send(input);
    }

    fn send_line(&self, line: &str) {
        let whole = self.pastes.unfold(line);
        // A folded text is never a command, whatever it starts with.
        match slash::parse(line).and_then(|_| slash::parse(&whole)) {
            Some(Ok(op)) => self.send(Input::Op(op)),
            Some(Err(error)) => self.screen.show_error(error),
            None if whole.trim().is_empty() => {}
            None => self.send(Input::Op(Op::Steer(whole))),
        }
    }

    /// Sends the answer or the choice that the user has just made, if any.
    fn send_decision(&self) {
        let Some((op, words)) = self.screen.state().focus.take_decision() else { return };
        self.screen.print(DIM, &format!("› {words}"));
        self.send(Input::Op(match op {
            Op::Refuse(id, reason) => Op::Refuse(id, self.pastes.unfold(&reason)),
            Op::AnswerText(id, text) => {
                Op::AnswerText(id, text.map(|text| self.pastes.unfold(&text)))
            }
            op => op,
        }));
    }
}

struct Editor {
    reedline: Reedline,
    outbox: Outbox,
    /// The pasted pictures, whose files last as long as the chat.
    pictures: Vec<NamedTempFile>,
}

/// Sends `first_line`, if there is one, and then reads the keyboard until the screen has ended.
pub fn edit(
    config: &Config,
    screen: &Screen,
    first_line: Option<&str>,
    inputs: UnboundedSender<Input>,
) {
    let outbox = Outbox { screen: screen.clone(), pastes: Pastes::default(), inputs };
    let mut editor = Editor { reedline: reedline(config, &outbox), outbox, pictures: Vec::new() };
    screen.set_repaint_signal(editor.reedline.repaint_signal());
    first_line.into_iter().for_each(|line| editor.enter(line));
    while !screen.state().is_ended {
        editor.change_text();
        match editor.reedline.read_line(&InputPrompt(Some(screen.clone()))) {
            Ok(signal) => editor.act_on(signal),
            Err(error) => {
                return terminal::error(&format!(
                    "Cannot use this terminal: {error}. `deskhand run TASK` needs none."
                ));
            }
        }
    }
    // Clears the prompt and the status line.
    let _ = write!(io::stderr(), "\r\x1b[J{}", screen.take_printed());
}

impl Editor {
    fn act_on(&mut self, signal: Signal) {
        let outbox = &self.outbox;
        match signal {
            Signal::Success(line) => {
                let _ = self.reedline.sync_history();
                outbox.screen.state().focus.set_input("");
                outbox.send_line(&line);
            }
            Signal::HostCommand(command) => match command.parse() {
                Ok(HostCommand::Submit) => self.submit(),
                Ok(HostCommand::Paste) => self.paste(),
                Ok(HostCommand::NextMode) => outbox.send(Input::NextMode),
                Ok(HostCommand::Escape) | Err(_) => outbox.send(Input::Op(Op::Interrupt)),
            },
            Signal::CtrlC(line) if line.is_empty() => outbox.send(Input::Cancel),
            Signal::CtrlC(_) => outbox.send(Input::Op(Op::Interrupt)),
            Signal::CtrlD => outbox.send(Input::Quit),
            _ => {}
        }
    }

    /// Gives the input to the question or the picker, or else sends it as usual.
    fn submit(&mut self) {
        let line = self.reedline.current_buffer_contents().to_owned();
        self.reedline.run_edit_commands(&[EditCommand::Clear]);
        let is_taken = self.outbox.screen.change(|state| {
            let is_taken = state.focus.submit(&line);
            state.focus.set_input("");
            is_taken
        });
        if is_taken {
            self.outbox.send_decision();
        } else if !line.trim().is_empty() {
            self.enter(&line);
        }
    }

    /// Shows, stores and sends `line`, as Enter does.
    fn enter(&mut self, line: &str) {
        self.outbox.screen.print(PLAIN, &format!("› {line}"));
        let _ = self.reedline.history_mut().save(HistoryItem::from_command_line(line));
        let _ = self.reedline.sync_history();
        self.outbox.send_line(line);
    }

    fn paste(&mut self) {
        match paste::from_clipboard(&mut self.pictures) {
            Ok(text) => {
                let text = self.outbox.pastes.fold(&text);
                self.reedline.run_edit_commands(&[EditCommand::InsertString(text)]);
            }
            Err(why) => self.outbox.screen.print(RED, &tr!("Cannot paste: {why}.", why)),
        }
    }

    /// Takes a draft out of the input, or puts one back.
    fn change_text(&mut self) {
        let Some(change) = self.outbox.screen.state().focus.take_change() else { return };
        let kept = if change.clears { "" } else { self.reedline.current_buffer_contents() };
        let text = self.outbox.pastes.fold(&change.text) + kept;
        let edits = [EditCommand::Clear, EditCommand::InsertString(text)];
        self.reedline.run_edit_commands(&edits);
    }
}

fn reedline(config: &Config, outbox: &Outbox) -> Reedline {
    let Outbox { screen, pastes, .. } = outbox;
    let menu = ColumnarMenu::default().with_name(MENU).with_marker("› ");
    let editor = Reedline::create();
    if cfg!(windows) {
        editor.with_paste_burst(Arc::new(PasteDetector::new(pastes.clone())))
    } else {
        editor
    }
    .with_history(Box::new(InputHistory::open(config.folders().input_history(), pastes.clone())))
    .with_edit_mode(Box::new(KeyHandler::new(screen.clone(), pastes.clone())))
    .with_completer(Box::new(Completion::new(config.project().root(), screen.clone())))
    .with_menu(ReedlineMenu::EngineCompleter(Box::new(menu)))
    .with_quick_completions(true)
    .with_partial_completions(true)
    .use_bracketed_paste(!cfg!(windows))
    .with_ansi_colors(terminal::has_colour())
    .with_highlighter(Box::new(screen.clone()))
    .with_status_line(Box::new(screen.clone()))
    .with_external_printer(outbox.clone())
    .with_transient_prompt(Box::new(InputPrompt(None)))
    .with_break_signal(screen.pause_signal())
    .with_poll_interval(POLL_INTERVAL)
}

/// The prompt before the input. With `None`, for a line that has been sent, only the `›` is drawn.
struct InputPrompt(Option<Screen>);

impl Prompt for InputPrompt {
    fn render_prompt_left(&self) -> Cow<'_, str> {
        self.0.as_ref().map(Screen::above_input).unwrap_or_default().into()
    }

    fn render_prompt_right(&self) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_indicator(&self, _: PromptEditMode) -> Cow<'_, str> {
        "› ".into()
    }

    fn render_prompt_multiline_indicator(&self) -> Cow<'_, str> {
        "  ".into()
    }

    fn render_prompt_history_search_indicator(&self, search: PromptHistorySearch) -> Cow<'_, str> {
        tr!("(search: {term}) ", term = search.term).into()
    }

    fn get_prompt_color(&self) -> Color {
        Color::Default
    }
}

impl Highlighter for Screen {
    fn highlight(&self, line: &str, _: usize) -> StyledText {
        let focus = &mut self.state().focus;
        focus.set_input(line);
        // A secret shows one star for each byte, since the cursor's position is counted in bytes.
        let shown = if focus.hides_input() { "*".repeat(line.len()) } else { line.into() };
        StyledText { buffer: vec![(Color::Default.normal(), shown)] }
    }
}

impl StatusLine for Screen {
    fn status(&mut self, _: &str, _: usize, columns: u16, _: bool) -> String {
        self.status_line(columns.into())
    }
}

impl ExternalOutput for Outbox {
    /// The line editor calls this before each wait for a key, so it also keeps the time for an open question.
    fn drain(&mut self) -> io::Result<Vec<String>> {
        // With a key still unread, the typing has not paused, however long this thread was kept waiting.
        let now = Instant::now();
        if !crossterm::event::poll(Duration::ZERO)? && self.screen.state().focus.tick(now) {
            self.screen.repaint();
        }
        self.send_decision();
        Ok(self.screen.take_printed().lines().map(String::from).collect())
    }
}
