use std::time::Duration;

use deskhand_session::{Choice, Command};
use deskhand_toolbox::{Answer, Question};

use super::question::{LONE_ALWAYS_WAIT, LONE_KEY_WAIT, READY_AFTER};
use super::*;

const ID: QuestionId = QuestionId(1);

/// Plays the line editor, with a clock of its own.
struct Editor {
    focus: Focus,
    text: String,
    now: Instant,
    answers: Vec<Op>,
    messages: Vec<String>,
}

impl Editor {
    fn new() -> Self {
        let (focus, text, answers, messages) = Default::default();
        Self { focus, text, now: Instant::now(), answers, messages }
    }

    fn ask(&mut self) -> &mut Self {
        let question = Question { always: Some("it".into()), ..Question::new("Go?", "") };
        self.focus.ask(ID, Asked::Approval(question));
        self.wait(Duration::ZERO)
    }

    fn wait(&mut self, time: Duration) -> &mut Self {
        self.now += time;
        self.draw();
        self.focus.tick(self.now);
        self.draw();
        self
    }

    fn draw(&mut self) {
        self.answers.extend(self.focus.take_decision().map(|(op, _)| op));
        if let Some(InputChange { clears, text }) = self.focus.take_change() {
            self.text = text + if clears { "" } else { &self.text };
        }
        self.focus.set_input(&self.text);
    }

    fn press(&mut self, key: Key) -> &mut Self {
        match (self.focus.route(key, self.now), key) {
            (Route::Edit(held), Key::Char(typed)) => {
                self.text.extend(held.into_iter().chain([typed]))
            }
            (Route::Edit(_), Key::Enter) => self.messages.push(std::mem::take(&mut self.text)),
            (Route::Submit, _) => {
                let line = std::mem::take(&mut self.text);
                self.messages.extend((!self.focus.submit(&line)).then_some(line));
            }
            _ => {}
        }
        self.wait(Duration::from_millis(100))
    }

    fn write(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|key| _ = self.press(Key::Char(key)));
        self
    }
}

#[test]
fn a_draft_never_answers_wherever_the_question_cuts_in() {
    for (draft, pause) in ["a y n", "yes", "y"]
        .into_iter()
        .flat_map(|draft| [0, 450, 5000].map(|pause| (draft, pause)))
    {
        for cut in 0..=draft.len() {
            let mut editor = Editor::new();
            editor.write(&draft[..cut]).ask();
            for key in draft[cut..].chars() {
                editor.press(Key::Char(key)).wait(Duration::from_millis(pause));
            }
            editor.wait(READY_AFTER).press(Key::Enter).wait(LONE_KEY_WAIT);
            assert_eq!((editor.answers, editor.messages), (vec![], vec![draft.to_owned()]));
        }
    }
}

#[test]
fn one_key_answers_unless_it_starts_a_reason() {
    let answer_to = |typed: &str, ends_line: bool| {
        let mut editor = Editor::new();
        editor.ask().wait(READY_AFTER).write(typed);
        if ends_line {
            editor.press(Key::Enter);
        }
        editor.wait(LONE_ALWAYS_WAIT).answers.pop()
    };
    assert_eq!(answer_to("a", false), Some(Op::Answer(ID, Answer::Always)));
    assert_eq!(answer_to("y", true), Some(Op::Answer(ID, Answer::Once)));
    assert_eq!(answer_to("no", true), Some(Op::Answer(ID, Answer::No)));
    assert_eq!(answer_to("add a test", false), None);
    assert_eq!(answer_to("add a test", true), Some(Op::Refuse(ID, "add a test".into())));
    assert_eq!([answer_to("", true), answer_to("/diff", true)], [None, None]);
}

#[test]
fn a_draft_that_is_set_aside_comes_back_and_half_a_password_does_not() {
    let mut editor = Editor::new();
    editor.write("and then").ask().press(Key::Tab);
    assert_eq!(editor.text, "and then", "this Tab was for completion");
    editor.wait(READY_AFTER).press(Key::Tab).write("y").wait(LONE_KEY_WAIT);
    assert_eq!(
        (&editor.answers[..], &*editor.text),
        (&[Op::Answer(ID, Answer::Once)][..], "and then")
    );

    editor.focus.ask(ID, Asked::Text { prompt: "Password".into(), is_secret: true });
    editor.wait(Duration::ZERO).wait(READY_AFTER).press(Key::Tab).write("hunt");
    assert!(editor.focus.hides_input());
    editor.focus.close_question();
    assert_eq!(editor.wait(Duration::ZERO).text, "and then");
}

#[test]
fn a_picker_goes_by_arrows_and_words_and_lets_other_lines_pass() {
    let pick = |name: &str| Command::SwitchModel(name.into());
    let choice =
        |name: &str| Choice { is_current: name == "small", ..Choice::new(name, "", pick(name)) };
    let choices =
        Choices { title: "Which?".into(), items: ["Big", "bigger", "small"].map(choice).into() };
    let mut editor = Editor::new();
    for (typed, arrow) in [("", Key::Other), ("", Key::Down), ("BIG", Key::Up), ("hello", Key::Up)]
    {
        editor.focus.offer(choices.clone());
        editor.write(typed).press(arrow).press(Key::Enter);
    }
    assert_eq!(editor.answers, ["small", "Big", "bigger"].map(|name| Op::Command(pick(name))));
    assert_eq!(editor.messages, ["hello"]);
}
