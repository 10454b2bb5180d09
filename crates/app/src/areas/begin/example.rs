//! The example: a practice form, a table of orders, and the script that enters them.

use std::path::{Path, PathBuf};

use deskhand_script::{Data, Request};
use deskhand_toolbox::{Code, ToolError, files, tr};
use serde::Serialize;
use tempfile::TempDir;
use url::Url;

const FORM: &str = include_str!("form.html");
const SCRIPT_FILE: &str = "example.md";
const TABLE_FILE: &str = "orders.csv";
/// The file to which the script exports the form's list.
const STORED_FILE: &str = "stored.csv";

/// Rows of cells, the headings first.
pub(super) type Table = Vec<Vec<String>>;

/// The example, in the user's language.
#[derive(Serialize)]
pub(super) struct Example {
    table: Table,
    /// The words of the steps that run for each row.
    steps: Vec<String>,
    #[serde(skip)]
    hints: Vec<String>,
}

/// The example's files, which are removed when this is dropped.
pub(super) struct Files(TempDir);

/// Splits the example's own CSV, in which no cell holds a comma or a quote.
fn split(text: &str) -> Table {
    let lines = text.trim_start_matches('\u{feff}').lines();
    lines.map(|line| line.split(',').map(String::from).collect()).collect()
}

impl Example {
    pub(super) fn new() -> Self {
        let table =
            tr!("Customer,Product,Quantity\nAnn Lee,Paper,12\nBob Ray,Pens,40\nEve Fox,Folders,25");
        let table = split(&table);
        let fields = table[0].iter().map(|column| {
            (tr!("Fill in {column}.", column), format!("[set:{column} = {{{{{column}}}}}]"))
        });
        let save = format!("[commit] [click:button \"{}\"]", tr!("Save the order"));
        let (steps, hints) = fields.chain([(tr!("Save the order."), save)]).unzip();
        Self { table, steps, hints }
    }

    pub(super) fn write(&self) -> Result<Files, ToolError> {
        let folder = tempfile::Builder::new().prefix("deskhand-example-").tempdir();
        let folder =
            folder.map_err(|error| files::failure("write", &std::env::temp_dir(), &error))?;
        let (files, form) = (Files(folder), "form.html");
        let rows: String = self.table.iter().map(|row| row.join(",") + "\n").collect();
        let script = self.script(&files.path(form), &files.path(STORED_FILE))?;
        for (name, text) in [(form, self.form()), (TABLE_FILE, rows), (SCRIPT_FILE, script)] {
            files::write_own(&files.path(name), text.as_bytes())?;
        }
        Ok(files)
    }

    fn form(&self) -> String {
        let texts = [
            ("language", deskhand_toolbox::language()),
            ("title", tr!("Practice form")),
            (
                "lead",
                tr!(
                    "Deskhand is filling in this form from a table. Just watch: it closes by itself."
                ),
            ),
            ("save", tr!("Save the order")),
            ("list", tr!("Saved orders")),
        ];
        let columns = ["first", "second", "third"].into_iter().zip(self.table[0].clone());
        let fill =
            |page: String, (name, text): (&str, String)| page.replace(&format!("${name}$"), &text);
        texts.into_iter().chain(columns).fold(FORM.into(), fill)
    }

    fn script(&self, form: &Path, stored: &Path) -> Result<String, ToolError> {
        let address = Url::from_file_path(form).map_err(|()| {
            ToolError::new(Code::InvalidArgs, format!("{} is no absolute path.", form.display()))
        })?;
        let params: String =
            self.table[0].iter().map(|column| format!("  {column}: {{}}\n")).collect();
        let steps = self.steps.iter().zip(&self.hints);
        let steps: String = steps.map(|(words, hints)| format!("1. {words} {hints}\n")).collect();
        let (opening, stored) = (format!("web {address}"), stored.to_string_lossy());
        Ok(format!(
            "---\nparams:\n{params}---\n## Before\n1. [step:{}]\n## Steps\n{steps}## After\n1. [export:table = {}] [wait:2]\n",
            serde_json::json!({"do": "open", "value": opening}),
            serde_json::json!(stored),
        ))
    }
}

impl Files {
    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(super) fn request(&self) -> Request {
        let [script, file] =
            [SCRIPT_FILE, TABLE_FILE].map(|name| self.path(name).to_string_lossy().into());
        Request { script, data: Some(Data { file, ..Data::default() }), ..Request::default() }
    }

    /// The rows that the script has read back from the form's list.
    pub(super) fn stored(&self) -> Result<Table, ToolError> {
        let bytes = files::current(&self.path(STORED_FILE))?.unwrap_or_default();
        Ok(split(&String::from_utf8_lossy(&bytes)))
    }
}
