//! A command's output, which is copied to a file and read from there as it grows.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use bstr::ByteSlice;
use deskhand_process::terminal::Terminal;
use deskhand_toolbox::text::{Text, UTF_8, encoding_of};
use deskhand_toolbox::{Call, Secrets, Spool};
use regex::Regex;
use tokio::sync::watch;
use tokio::time::timeout;

use super::screen::Screen;

/// The pipe is closed after this many bytes, which ends a command that prints for ever.
const MAX_PRINTED_BYTES: u64 = 32 << 20;
/// How long to wait for the end of the output, which never comes if a child keeps the pipe open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(250);
/// The same for output that becomes a value, which must not be cut short on a busy machine.
const VALUE_DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
/// How often new output is shown.
pub(crate) const SHOW_INTERVAL: Duration = Duration::from_millis(100);

/// A code for a text's colour or style. Some programs print these even into a pipe.
static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").expect("a valid pattern"));

/// The file that a thread copies a command's output to.
#[derive(Clone)]
pub(crate) struct Log {
    path: PathBuf,
    /// Whether the bytes were meant for a terminal, and so are not plain text.
    is_drawn: bool,
    /// How many bytes were copied, once the output has ended.
    copied: watch::Receiver<Option<Result<u64, String>>>,
}

impl Log {
    /// Starts copying from `source`.
    fn start(source: impl Read + Send + 'static, spool: &Spool) -> io::Result<Self> {
        let ((mut file, path), (report, copied)) = (spool.create()?, watch::channel(None));
        std::thread::Builder::new().spawn(move || {
            let copied = io::copy(&mut source.take(MAX_PRINTED_BYTES), &mut file);
            drop(file);
            report.send_replace(Some(copied.map_err(|error| error.to_string())));
        })?;
        Ok(Self { path, is_drawn: false, copied })
    }

    /// Starts copying, and returns the pipe for the command to write to.
    pub(crate) fn of_pipe(spool: &Spool) -> io::Result<(Self, io::PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        Ok((Self::start(reader, spool)?, writer))
    }

    pub(crate) fn of_terminal(terminal: Terminal, spool: &Spool) -> io::Result<Self> {
        Ok(Self { is_drawn: true, ..Self::start(terminal, spool)? })
    }

    /// Creates a reader that starts at the first byte.
    pub(crate) fn reader(&self) -> io::Result<LogReader> {
        Ok(LogReader {
            file: File::open(&self.path)?,
            undecoded: Vec::new(),
            detects_encoding: cfg!(windows),
            screen: self.is_drawn.then(Box::default),
            text: String::new(),
        })
    }

    /// A note that some of the output is missing, if it is.
    fn cut_note(copied: Option<u64>) -> Option<String> {
        let limit = MAX_PRINTED_BYTES >> 20;
        (copied == Some(MAX_PRINTED_BYTES))
            .then(|| format!("[Its output was closed after {limit} MiB.]\n"))
    }

    /// The same for a command that still runs.
    pub(super) fn note(&self) -> Option<String> {
        Self::cut_note(self.copied.borrow().clone()?.ok())
    }

    /// The number of bytes in all, if the output ends within `limit`.
    async fn end_within(&mut self, limit: Duration) -> io::Result<Option<u64>> {
        let _ = timeout(limit, self.copied.wait_for(Option::is_some)).await;
        self.copied.borrow().clone().transpose().map_err(io::Error::other)
    }

    /// Waits briefly for the last output of a command that has ended. Returns a note if some of it is missing.
    pub(crate) async fn drain(&mut self) -> io::Result<Option<String>> {
        Ok(Self::cut_note(self.end_within(DRAIN_TIMEOUT).await?))
    }

    /// Returns all of the output, exactly, or fails.
    pub(crate) async fn whole(mut self) -> io::Result<String> {
        let why = match self.end_within(VALUE_DRAIN_TIMEOUT).await? {
            None => "a process that it started keeps its output open. Redirect that one's".into(),
            Some(MAX_PRINTED_BYTES) => {
                format!("its output is over {} MiB. Send it to a file", MAX_PRINTED_BYTES >> 20)
            }
            Some(_) => {
                let bytes = std::fs::read(&self.path)?;
                std::fs::remove_file(&self.path)?;
                match Text::decode(&bytes, None) {
                    Some(text) => return Ok(text.content.into_owned()),
                    None => "its output is not text. Send it to a file".into(),
                }
            }
        };
        Err(io::Error::other(why))
    }

    /// Shows the rest of `unshown`, and returns all the output of a command that has ended. Unless that is empty, it
    /// ends in a newline.
    pub(crate) async fn collect(
        mut self,
        mut unshown: LogReader,
        call: &Call<'_>,
    ) -> io::Result<String> {
        let note = self.drain().await?;
        call.output(&unshown.take_rest()?);
        drop(unshown);
        let mut text = self.reader()?.take_rest()?;
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text.extend(note);
        if self.copied.borrow().is_some() {
            std::fs::remove_file(&self.path)?;
        }
        Ok(text)
    }
}

/// Reads a [`Log`] in pieces, none of which ends within a character or a secret.
pub(crate) struct LogReader {
    file: File,
    /// The start of a character whose other bytes have not come yet.
    undecoded: Vec<u8>,
    /// Whether a line that is not UTF-8 is in another encoding. Many Windows programs print in the system's code page.
    detects_encoding: bool,
    /// Holds a terminal's text until it is taken, since it may yet be redrawn.
    screen: Option<Box<Screen>>,
    /// What has been read and not yet taken.
    text: String,
}

impl LogReader {
    /// Reads what has been printed since the last time, and returns whether there was any.
    pub(crate) fn advance(&mut self) -> io::Result<bool> {
        if self.file.read_to_end(&mut self.undecoded)? == 0 {
            return Ok(false);
        }
        let whole = self.decodable_length();
        match &mut self.screen {
            Some(screen) => screen.write(&self.undecoded[..whole]),
            None => {
                let text = decode(&self.undecoded[..whole], self.detects_encoding);
                self.text += &COLOUR.replace_all(&text, "");
            }
        }
        self.undecoded = self.undecoded.split_off(whole);
        Ok(true)
    }

    /// How many of the bytes that were read need no later ones.
    fn decodable_length(&self) -> usize {
        let bytes = &self.undecoded[..];
        let start = match self.detects_encoding {
            true => bytes.rfind_byte(b'\n').map_or(0, |at| at + 1),
            false => bytes.len() - bytes.utf8_chunks().last().map_or(0, |it| it.invalid().len()),
        };
        match str::from_utf8(&bytes[start..]) {
            Err(error) if error.error_len().is_none() => start + error.valid_up_to(),
            // The encoding is told from the whole line.
            Err(_) if self.detects_encoding => start,
            _ => bytes.len(),
        }
    }

    /// What has been read and not yet taken.
    pub(crate) fn peek(&self) -> String {
        self.text.clone() + &self.screen.as_deref().map(Screen::peek).unwrap_or_default()
    }

    /// Takes the new output of a command that still runs.
    pub(crate) fn take(&mut self, secrets: &Secrets) -> io::Result<String> {
        self.advance()?;
        self.text.extend(self.screen.as_deref_mut().map(Screen::take));
        let held = self.text.split_off(secrets.settled_len(&self.text));
        Ok(std::mem::replace(&mut self.text, held))
    }

    /// Takes all that is left of the output of a command that has ended.
    pub(crate) fn take_rest(&mut self) -> io::Result<String> {
        self.advance()?;
        self.text.extend(self.screen.as_deref_mut().map(Screen::take));
        self.text += &decode(&std::mem::take(&mut self.undecoded), self.detects_encoding);
        Ok(std::mem::take(&mut self.text))
    }

    /// Shows the output as it arrives. This ends only if the log cannot be read.
    pub(crate) async fn show(&mut self, call: &Call<'_>) -> io::Error {
        loop {
            tokio::time::sleep(SHOW_INTERVAL).await;
            match self.take(call.toolbox().events().secrets()) {
                Ok(text) => call.output(&text),
                Err(error) => return error,
            }
        }
    }
}

/// The text of `bytes`. Several programs may have printed them, so only the lines that are not UTF-8 get another encoding.
fn decode(bytes: &[u8], detects_encoding: bool) -> String {
    if !detects_encoding {
        return String::from_utf8_lossy(bytes).into();
    }
    let others = bytes.lines_with_terminator().filter(|line| !line.is_utf8());
    let other = encoding_of(&bstr::concat(others)).unwrap_or(UTF_8);
    let decode = |line: &[u8]| {
        (if line.is_utf8() { UTF_8 } else { other })
            .decode_without_bom_handling(line)
            .0
            .into_owned()
    };
    bytes.lines_with_terminator().map(decode).collect()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_character_or_a_secret_that_is_split_between_two_reads_stays_whole() {
        let (text, secrets) = ("aé好🙂 hunter-42 b".as_bytes(), Secrets::default());
        secrets.add("hunter-42");
        for cut in 0..text.len() {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            let log =
                Log { path: file.path().into(), is_drawn: false, copied: watch::channel(None).1 };
            let mut reader = LogReader { detects_encoding: false, ..log.reader().unwrap() };
            let mut print = |bytes| {
                file.write_all(bytes).unwrap();
                secrets.masked(&reader.take(&secrets).unwrap())
            };
            assert_eq!(print(&text[..cut]) + &print(&text[cut..]), "aé好🙂 [secret] b");
            assert_eq!(print(b"\xff"), "\u{fffd}");
            assert_eq!(print(b"hunt\xe5"), "");
            assert_eq!(reader.take_rest().unwrap(), "hunt\u{fffd}");
        }
    }

    #[test]
    fn lines_in_gbk_and_in_utf8_are_both_read_wherever_they_are_split() {
        let bytes = [
            &b"\xce\xc4\xbc\xfe\xb2\xbb\xb4\xe6\xd4\xda\r\n"[..],
            "你好\n".as_bytes(),
            b"a \xb4\xed\xce\xf3",
        ]
        .concat();
        for cut in 0..bytes.len() {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            let log =
                Log { path: file.path().into(), is_drawn: false, copied: watch::channel(None).1 };
            let mut reader = LogReader { detects_encoding: true, ..log.reader().unwrap() };
            file.write_all(&bytes[..cut]).unwrap();
            let first = reader.take(&Secrets::default()).unwrap();
            file.write_all(&bytes[cut..]).unwrap();
            assert_eq!(first + &reader.take_rest().unwrap(), "文件不存在\r\n你好\na 错误", "{cut}");
        }
    }
}
