//! The JSON form of events, which programs read and traces store.

use serde_json::json;
use strum::EnumCount;

use super::*;

/// One event of each kind, with every optional field set.
fn samples() -> Vec<Event> {
    let text = || String::from("text");
    let id = || String::from("c1");
    let step: Step = serde_json::from_value(json!({"do": "click", "on": "Save"})).unwrap();
    let usage = Tokens { cost: Some(0.5), input: 3, cached: 2, output: 1 };
    let shot = Shot { file: "a.jpg".into(), size: [800, 600], target: Some([1, 2, 3, 4]) };
    vec![
        Event::TaskStarted { task: text(), model: "m".into(), conversation: "id".into() },
        Event::Steered { text: text() },
        Event::Plan { plan: text() },
        Event::Compacted { from: 2, to: 1 },
        Event::TurnStarted { turn: 1, context_used: 2, context_tokens: 3 },
        Event::Text { delta: text() },
        Event::Reasoning { delta: text() },
        Event::Retry { reason: text(), wait_ms: 1 },
        Event::TurnFinished { turn: 1, text: text(), calls: 2, usage },
        Event::CallStarted {
            id: id(),
            tool: "shell".into(),
            kind: ToolKind::Execute,
            summary: "ls".into(),
            arguments: json!({"command": "ls"}),
            operates: false,
            caller: "client".into(),
        },
        Event::Step { id: id(), number: 1, step: step.clone() },
        Event::Acted { step, ok: true, window: text(), before: Some(shot), after: None },
        Event::Progress { id: id(), text: text() },
        Event::Output { id: id(), text: text() },
        Event::FileChanged { id: id(), path: "a.txt".into(), diff: text() },
        Event::CallFinished {
            id: id(),
            ok: false,
            text: text(),
            images: 0,
            code: Some(Code::Timeout),
            delivery: Some(Delivery::NotDelivered),
            elapsed_ms: 1,
            details: vec![
                Detail::Command { exit_status: Some(1) },
                Detail::File { path: "a.txt".into(), diff: text(), change: Arc::default() },
                Detail::Value { name: "total".into(), text: text() },
                Detail::Plan { text: text() },
                Detail::Finding { text: text() },
                Detail::Outcome { finished: true },
            ],
        },
        Event::ScriptRow { row: 2, ended: 0, total: 3, seconds_left: Some(9) },
        Event::ScriptRowFinished { row: 2, status: RowStatus::Check },
        Event::ScriptStep { at: "1".into(), words: text(), hint: Some("[key:enter]".into()) },
        Event::ScriptStepFinished { at: "1".into(), ok: true, text: text(), elapsed_ms: 1 },
        Event::ScriptFinished { outcome: Outcome::Done, text: text() },
        Event::Picture { title: text(), path: "a.png".into() },
        Event::Question(Question { always: Some(text()), ..Question::new("title", "detail") }),
        Event::Answered { answer: Answer::Once },
        Event::Download { name: text(), bytes: 1, total: 2 },
        Event::Notice { text: text() },
        Event::TaskFinished {
            outcome: Outcome::Failed,
            text: text(),
            reason: Some(text()),
            turns: 1,
            usage,
        },
    ]
}

#[test]
fn each_kind_of_event_keeps_its_json() {
    let lines: Vec<_> = samples().into_iter().map(|one| json!(Envelope::new(one))).collect();
    assert_eq!(lines.len(), Event::COUNT, "each kind of event needs a sample");
    for line in &lines {
        assert_eq!(&json!(Envelope::deserialize(line).unwrap()), line);
    }
    insta::assert_snapshot!(lines.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_ids_are_fields_of_the_event() {
    let line = json!({"type": "notice", "text": "a", "call": 2, "parent": 1});
    assert_eq!(json!(Envelope::deserialize(&line).unwrap()), line);
}

#[test]
fn a_call_from_an_older_or_a_newer_version_is_read() {
    let mut line =
        json!({"type": "call_started", "id": "c0", "tool": "t", "summary": "", "arguments": {}});
    let is_read = |line: &Value| {
        let Envelope { event, call, .. } = Envelope::deserialize(line).unwrap();
        call.is_none() && matches!(event, Event::CallStarted { kind: ToolKind::Other, .. })
    };
    assert!(is_read(&line));
    line["kind"] = "browse".into();
    assert!(is_read(&line));
}
