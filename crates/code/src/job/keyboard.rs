//! A job's input.

use std::io::{self, Write};
use std::sync::mpsc;

use deskhand_process::terminal::MAX_LINE_BYTES;
use deskhand_toolbox::{Code, Permit, ToolError, effect};

/// The most bytes that are typed at once, and on one line.
const MAX_INPUT_BYTES: usize = 64 << 10;
/// How many texts may wait for a job that does not read them.
const MAX_WAITING: usize = 8;
/// The usual ways to spell Ctrl+C and Ctrl+D.
const KEYS: [(char, [&str; 4]); 2] = [
    ('\x03', ["^C", "ctrl+c", "\\x03", "\\u0003"]),
    ('\x04', ["^D", "ctrl+d", "\\x04", "\\u0004"]),
];

/// Types into a job. A thread does the writing, since a job that does not read would block it.
pub(crate) struct Keyboard {
    /// `None` once the input is closed.
    texts: Option<mpsc::SyncSender<String>>,
    is_terminal: bool,
    /// What has been typed of a line that is not finished.
    line_start: String,
}

/// The keys for `input`: the one that it names, or else the text, with Enter unless it ends in a special key.
pub(super) fn keys_for(input: &str) -> String {
    let is_named =
        |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(input.trim()));
    match KEYS.iter().find(|(_, names)| is_named(names)) {
        Some((key, _)) => key.to_string(),
        None if input == "\\n" => "\n".into(),
        None if input.ends_with(char::is_control) || input.contains('\x1b') => input.into(),
        None => format!("{input}\n"),
    }
}

impl Keyboard {
    pub(crate) fn new(
        mut input: impl Write + Send + 'static,
        is_terminal: bool,
    ) -> io::Result<Self> {
        let (texts, typed) = mpsc::sync_channel::<String>(MAX_WAITING);
        std::thread::Builder::new()
            .spawn(move || typed.iter().try_for_each(|text| input.write_all(text.as_bytes())))?;
        Ok(Self { texts: Some(texts), is_terminal, line_start: String::new() })
    }

    /// Whether the job's output repeats what is typed.
    pub(super) fn echoes(&self) -> bool {
        self.is_terminal
    }

    pub(super) fn line_start(&self) -> &str {
        &self.line_start
    }

    pub(super) fn close(&mut self) {
        self.texts = None;
    }

    /// Fails if the job cannot take `keys`.
    pub(super) fn check(&self, keys: &str) -> Result<(), ToolError> {
        let why = if self.line_start.len() + keys.len() > MAX_INPUT_BYTES
            || (self.is_terminal && keys.lines().any(|line| line.len() > MAX_LINE_BYTES))
        {
            "the text or one of its lines is too long. Put it into a file"
        } else if !self.is_terminal && keys.contains('\x03') {
            "only a job with a terminal takes Ctrl+C. Use `stop`"
        } else {
            return Ok(());
        };
        Err(ToolError::new(Code::InvalidArgs, format!("Nothing was typed: {why}.")))
    }

    pub(super) fn type_text(&mut self, input: &Permit<effect::Input>) -> Result<(), ToolError> {
        let failed = |why| ToolError::new(Code::ActionFailed, format!("Nothing was typed: {why}."));
        if input.line_start != self.line_start {
            return Err(failed("something else was typed meanwhile"));
        }
        let closes = !self.is_terminal && input.text.ends_with('\x04');
        let text = match input.text.strip_suffix('\n') {
            // The Enter key sends a carriage return, which is all that some programs take for it. Lines that are typed
            // ahead keep their line feeds, since the terminal may not be set to convert them when they arrive.
            Some(line) if self.is_terminal && !line.contains(['\r', '\n']) => format!("{line}\r"),
            _ if self.is_terminal => input.text.replace("\r\n", "\n"),
            _ => input.text.trim_end_matches('\x04').into(),
        };
        match self.texts.as_ref().map(|texts| texts.try_send(text)) {
            Some(Ok(())) => {}
            Some(Err(mpsc::TrySendError::Full(_))) => {
                return Err(failed("the job does not read its input"));
            }
            _ => return Err(failed("the job's input is closed")),
        }
        if closes {
            self.close();
        }
        // A shell joins a line that ends in a backslash to the next.
        let lines = input.lines().replace("\\\n", "");
        self.line_start = lines.rsplit(['\n', '\r', '\x03']).next().unwrap_or_default().into();
        Ok(())
    }
}
