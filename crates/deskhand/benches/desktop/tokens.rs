//! What a long desktop task sends to the model.

use crate::support::*;

const STEPS: usize = 50;

/// The bytes of all requests, with `batch` steps in each call.
fn sent(batch: usize, looks_each_time: bool) -> usize {
    let round = [
        "click checkbox @5",
        "set textfield @5 = Order {}",
        "click checkbox @6",
        "set incrementor @1 = {}",
        "set slider @1 = {}",
    ];
    let steps: Vec<_> = round
        .iter()
        .cycle()
        .zip(1..=STEPS)
        .map(|(step, number)| step.replace("{}", &number.to_string()))
        .collect();
    let turn = |steps: &[String]| {
        let act = act(
            "Fill in the next part of the form",
            &steps.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        call(
            &[act]
                .into_iter()
                .chain(looks_each_time.then(|| ("look", json!({}))))
                .collect::<Vec<_>>(),
        )
    };
    let open = call(&[act("Open the app", &["open = gtk3-widget-factory"])]);
    let (sandbox, model) = (
        Sandbox::new(),
        lenient_model([open].into_iter().chain(steps.chunks(batch).map(turn)).chain([say("done")])),
    );
    sandbox.use_model(&model, "chat", "context_tokens = 1000000\n[agent]\nmax_iterations = 60");
    sandbox
        .run(&["run", "--offscreen", "--json", "--yes", "Fill in the form"])
        .exits(0)
        .stdout
        .lacks("\"ok\":false");
    model.requests().iter().map(|request| request.text().len()).sum()
}

pub fn run() {
    let whole = sent(1, true);
    println!("| Way | Sent, kB | Share |\n|---|---|---|");
    for (way, bytes) in [
        ("The whole outline after each step, kept", whole),
        ("One step a call", sent(1, false)),
        ("Five steps a call", sent(5, false)),
    ] {
        println!("| {way} | {} | {:.0}% |", bytes / 1000, bytes as f64 * 100.0 / whole as f64);
    }
}
