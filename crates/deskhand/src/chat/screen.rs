//! The chat's display: updates become lines of scrollback, and a few rows at the bottom that are redrawn.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Instant;

use anstyle::Style;
use deskhand_model::Message;
use deskhand_session::{Op, OpError, QuestionId, Reply, Transcript, Update, slash};
use deskhand_toolbox::{Event, Outcome, Question, Tokens, abridge, lock, tr};
use reedline::RepaintSignal;

use crate::terminal::markdown::Markdown;
use crate::terminal::{
    self, BOLD, DIM, PLAIN, RED, YELLOW, escape_controls, paint, paint_diff, progress, prompt,
};

/// How much of a line is shown while it streams in. Rows that have scrolled away cannot be redrawn.
const UNFINISHED_CHARS: usize = 500;
const DIFF_LINES: usize = 40;
/// How many messages of a resumed conversation are shown again.
const REPLAYED_MESSAGES: usize = 20;

#[derive(Clone, Default)]
pub struct Screen(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<ScreenState>,
    repaint: OnceLock<RepaintSignal>,
    ended: Arc<AtomicBool>,
}

#[derive(Default)]
struct ScreenState {
    /// Whole lines, for the editor's thread to print.
    printed: String,
    reply: Markdown,
    asked: Option<PendingQuestion>,
    /// The diff of the last question, which need not be shown twice.
    approved: String,
    busy_since: Option<Instant>,
    activity: String,
    model: String,
    has_conversation: bool,
    context: (u64, u64),
    usage: Tokens,
}

struct PendingQuestion {
    id: QuestionId,
    prompt: String,
    /// The question to approve, or `None` if any text is an answer.
    question: Option<Question>,
    is_secret: bool,
}

/// Removes the styles from `painted` if colour is switched off.
fn strip_unwanted_colour(painted: String) -> String {
    if terminal::has_colour() {
        painted
    } else {
        anstream::adapter::strip_str(&painted).to_string()
    }
}

impl Screen {
    fn state(&self) -> MutexGuard<'_, ScreenState> {
        lock(&self.0.state)
    }

    fn change(&self, change: impl FnOnce(&mut ScreenState)) {
        change(&mut self.state());
        self.repaint();
    }

    pub fn set_repaint_signal(&self, signal: RepaintSignal) {
        self.0.repaint.get_or_init(|| signal);
    }

    pub fn repaint(&self) {
        self.0.repaint.get().into_iter().for_each(RepaintSignal::request_repaint);
    }

    pub fn end(&self) {
        self.0.ended.store(true, Ordering::Relaxed);
    }

    pub fn ended(&self) -> Arc<AtomicBool> {
        self.0.ended.clone()
    }

    fn print(&self, painted: &str) {
        self.state().printed += painted;
    }

    pub fn print_styled(&self, style: Style, text: &str) {
        self.print(&paint("", style, text));
    }

    pub fn take_printed(&self) -> String {
        strip_unwanted_colour(std::mem::take(&mut self.state().printed))
    }

    pub fn set_busy(&self, is_busy: bool) {
        self.change(|state| {
            (state.busy_since, state.activity) = (is_busy.then(Instant::now), String::new())
        });
    }

    pub fn is_busy(&self) -> bool {
        self.state().busy_since.is_some()
    }

    /// Resets the usage figures, and prints the last messages and the plan of `conversation`.
    fn begin(&self, conversation: &Transcript) {
        if std::mem::replace(&mut self.state().has_conversation, true) {
            self.print_styled(DIM, &tr!("Conversation {id}", id = conversation.id));
        }
        self.change(|state| (state.context.0, state.usage) = Default::default());
        for message in
            &conversation.messages[conversation.messages.len().saturating_sub(REPLAYED_MESSAGES)..]
        {
            match message {
                Message::User(text, _) if text.starts_with("[The user ") => {}
                Message::User(text, _) => self.print(&paint(
                    "› ",
                    PLAIN,
                    &abridge(text.lines().next().unwrap_or_default(), 200),
                )),
                Message::Assistant(reply) => {
                    let mut markdown = Markdown::default();
                    self.print(&(markdown.push(reply.text.trim()) + &markdown.finish()));
                    reply.calls.iter().for_each(|call| {
                        self.print_styled(
                            DIM,
                            &abridge(
                                &format!("● {} {}", call.name, call.arguments.replace('\n', " ")),
                                76,
                            ),
                        )
                    });
                }
                Message::Results(_) => {}
            }
        }
        self.print(&progress::lines(&Event::Plan { plan: conversation.plan.clone() }));
    }

    pub fn show(&self, update: &Update) {
        let ask = |id, prompt, question, is_secret| {
            self.change(|state| {
                state.asked = Some(PendingQuestion { id, prompt, question, is_secret })
            });
        };
        match update {
            Update::Event(envelope) => self.change(|state| {
                let lines = state.lines(&envelope.event);
                state.printed += &lines;
            }),
            Update::ModelChanged { name, context_tokens } => {
                self.change(|state| {
                    (state.model, state.context.1) = (name.clone(), *context_tokens)
                });
            }
            Update::ConversationOpened(transcript) => self.begin(transcript),
            Update::ModeChanged(_) => {}
            Update::Started => self.set_busy(true),
            Update::Finished(result) => {
                self.show_result(result);
                self.set_busy(false);
            }
            Update::SteeringQueued => self.print_styled(
                DIM,
                &tr!("  The model gets this after its current step. Esc gives it now."),
            ),
            Update::Queued => {
                self.print_styled(DIM, &tr!("  This waits for the task to end. Esc ends it now."))
            }
            Update::Question { id, question, .. } => {
                ask(*id, prompt::choices(question), Some(question.clone()), false)
            }
            Update::TextQuestion { id, prompt, is_secret } => {
                ask(*id, escape_controls(prompt), None, *is_secret)
            }
            Update::QuestionClosed => self.change(|state| state.asked = None),
        }
    }

    /// Prints the result of a message or a command, and a blank line.
    pub fn show_result(&self, result: &Result<Reply, OpError>) {
        let painted = match result {
            Ok(Reply::Done | Reply::Task(_)) => String::new(),
            Ok(Reply::Report(text)) => paint("", PLAIN, text),
            Ok(Reply::Note(text)) => paint("", DIM, text),
            Ok(Reply::List(items)) => paint("", PLAIN, &items.join("\n")),
            Ok(Reply::Changes(changes)) => changes
                .iter()
                .map(|(path, change)| paint("", BOLD, path) + &paint_diff("", &change.diff()))
                .collect(),
            Ok(Reply::Help) => help(),
            Err(error) => paint("", RED, &error.to_string()),
        };
        self.print(&(painted + "\n"));
    }

    /// The rows above the input: the line that is streaming in, and the pending question's prompt.
    pub fn above_input(&self) -> String {
        let state = self.state();
        let line = state.reply.unfinished();
        let start = line.char_indices().nth_back(UNFINISHED_CHARS).map_or(0, |(at, _)| at);
        let asked = state
            .asked
            .as_ref()
            .map_or(String::new(), |asked| format!("{BOLD}{}{BOLD:#} ", asked.prompt));
        strip_unwanted_colour(paint("", PLAIN, &line[start..]) + &asked)
    }

    pub fn status_line(&self) -> String {
        let state = self.state();
        let ((used, window), Tokens { cost, input, output, .. }) = (state.context, state.usage);
        let busy = state.busy_since.filter(|_| state.asked.is_none()).map(|since| {
            let activity =
                if state.activity.is_empty() { tr!("working") } else { state.activity.clone() };
            tr!("{activity} {seconds} s, Esc stops", activity, seconds = since.elapsed().as_secs())
        });
        let parts = [
            busy,
            Some(state.model.clone()),
            (used * 100).checked_div(window).map(|share| tr!("context {share}%", share)),
            (input > 0)
                .then(|| format!("{:.1}k tokens", input.saturating_add(output) as f64 / 1000.0)),
            cost.map(|cost| tr!("cost {cost}", cost = format!("{cost:.3}"))),
        ];
        strip_unwanted_colour(format!(
            "{DIM}{}{DIM:#}",
            escape_controls(&parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
        ))
    }

    /// Whether the awaited answer is a secret, or `None` if no question is pending.
    pub fn pending_answer_is_secret(&self) -> Option<bool> {
        self.state().asked.as_ref().map(|asked| asked.is_secret)
    }

    /// The operation that answers the pending question with `line`, if that is a valid answer. It may not be, since
    /// the user may have been typing a message when the question came.
    pub fn answer(&self, line: &str) -> Option<Op> {
        let mut state = self.state();
        let answer = state.asked.as_ref().and_then(|asked| match &asked.question {
            Some(question) => Some(Op::Answer(asked.id, prompt::parse_answer(line, question)?)),
            None => Some(Op::AnswerText(asked.id, Some(line.into()))),
        });
        let echo = match state.asked.take_if(|_| answer.is_some()) {
            Some(PendingQuestion { prompt, is_secret, .. }) => {
                paint("", DIM, &format!("{prompt} › {}", if is_secret { "" } else { line }))
            }
            None => paint("› ", PLAIN, line),
        };
        state.printed += &echo;
        answer
    }
}

fn help() -> String {
    let commands = slash::commands().into_iter().map(|command| {
        let usage = format!("/{} {}", command.name, command.arguments);
        paint("", PLAIN, &format!("{usage:<34}{}", command.help))
    });
    let keys = tr!(
        "Enter sends; during a task, it steers. Esc interrupts. Alt+Enter or Ctrl+J starts a new line.\nTab completes commands and @files. Ctrl+V or Alt+V pastes a picture. Ctrl+R searches the history."
    );
    commands.chain([paint("", DIM, &keys)]).collect()
}

impl ScreenState {
    fn lines(&mut self, event: &Event) -> String {
        match event {
            Event::Text { delta } => {
                self.activity.clear();
                return self.reply.push(delta);
            }
            Event::Reasoning { .. } => self.activity = tr!("thinking"),
            Event::Download { name, bytes, total } => {
                self.activity = format!("{name} {}%", bytes * 100 / total.max(&1))
            }
            Event::TurnStarted { context_used, context_tokens, .. } => {
                self.context = (*context_used, *context_tokens)
            }
            Event::Compacted { to, .. } => self.context.0 = *to,
            Event::TurnFinished { usage, .. } => self.usage += *usage,
            Event::CallStarted { .. } | Event::CallFinished { .. } => self.activity.clear(),
            _ => {}
        }
        match event {
            Event::TurnFinished { .. } | Event::TaskFinished { outcome: Outcome::Done, .. } => {
                self.reply.finish()
            }
            Event::TaskFinished { reason: Some(reason), .. } => {
                self.reply.finish() + &paint("", YELLOW, reason)
            }
            Event::TaskFinished { outcome, text, .. } => {
                self.reply.finish()
                    + &paint("", if *outcome == Outcome::Stopped { YELLOW } else { RED }, text)
            }
            Event::Retry { .. } => self.reply.finish() + &progress::lines(event),
            Event::Question(question) => {
                self.approved.clone_from(&question.detail);
                prompt::render_question(question)
            }
            Event::FileChanged { diff, .. } if *diff != std::mem::take(&mut self.approved) => {
                let (shown, more) = (
                    diff.split_inclusive('\n').take(DIFF_LINES).collect::<String>(),
                    diff.lines().count().saturating_sub(DIFF_LINES),
                );
                let rest =
                    if more > 0 { tr!("{more} more lines: /diff", more) } else { String::new() };
                paint_diff("  │ ", &shown) + &paint("  │ ", DIM, &rest)
            }
            _ => progress::lines(event),
        }
    }
}
