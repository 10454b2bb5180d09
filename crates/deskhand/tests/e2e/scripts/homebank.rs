//! The job that scripts are for: a table entered into a real app that has no API.

use crate::support::*;

/// HomeBank counts days from the year 1. This is the last day of 2025.
const NEW_YEARS_EVE: usize = 739_616;

/// The value of `key` in a line of the saved file.
fn attribute<'a>(line: &'a str, key: &str) -> &'a str {
    line.split_once(&format!(" {key}=\"")).map_or("", |(_, rest)| rest.split('"').next().unwrap())
}

#[test]
fn ten_rows_become_exactly_those_ten_transactions() {
    let stage = Stage::new();
    stage.write("books.xhb", EMPTY_HOMEBANK_FILE);
    // HomeBank offers to complete the later names to the earlier ones.
    let payees = ["Annabel Stores", "Ann", "张三五金", "Miller's", "Mill"];
    let categories = ["Rental", "Rent", "办公用品", "Food"];
    // Each name is entered when it is new to HomeBank, and again when it is known.
    let rows: Vec<_> = (1..=10)
        .map(|day| (day, -(day as i64 * 1037), payees[(day - 1) % 5], categories[(day - 1) % 4]))
        .collect();
    let line = |&(day, cents, payee, category): &(usize, i64, &str, &str)| {
        format!("01/{day:02}/2026,{:.2},{payee},{category}\n", cents as f64 / 100.0)
    };
    stage.write(
        "rows.csv",
        format!("date,amount,payee,category\n{}", rows.iter().map(line).collect::<String>()),
    );
    stage.client().act(&["open = homebank books.xhb"]);

    let script = repository().join("examples/homebank.md");
    stage.replay(&[script.to_str().unwrap(), "--data", "rows.csv"]).exits(0);

    let saved = stage.await_file("books.xhb", |saved| saved.matches("<ope ").count() == rows.len());
    let all = |tag: &'static str| saved.lines().filter(move |line| line.starts_with(tag));
    let name = |tag, key| {
        attribute(all(tag).find(|line| attribute(line, "key") == key).unwrap(), "name")
            .replace("&apos;", "'")
    };
    let stored = all("<ope ").map(|line| {
        (
            attribute(line, "date").parse::<usize>().unwrap() - NEW_YEARS_EVE,
            (attribute(line, "amount").parse::<f64>().unwrap() * 100.0).round() as i64,
            name("<pay ", attribute(line, "payee")),
            name("<cat ", attribute(line, "category")),
        )
    });
    let wanted = rows
        .iter()
        .map(|&(day, cents, payee, category)| (day, cents, payee.to_owned(), category.to_owned()));
    assert_eq!(stored.collect::<Vec<_>>(), wanted.collect::<Vec<_>>());
}
