//! `doctor self`: operates Deskhand's test window, and judges by what that window received.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use deskhand_config::{Config, ToolRuntime};
use deskhand_desktop::Driver;
use deskhand_platform::test_window::{FIRST_TEXT, OK, Report, SAVE, TITLE};
use deskhand_platform::{Node, Platform, Window};
use deskhand_process::Job;
use deskhand_step::{Action, Role, Target, quote};
use deskhand_toolbox::{EffectKind, ToolError, tr};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Lines};
use tokio::process::{ChildStdout, Command};
use tokio::time::timeout;

use super::check::{Check, Printer};
use crate::{Exit, Fatal};

/// The time for all checks together.
const TIME_LIMIT: Duration = Duration::from_secs(55);
/// How long the window is given to report a press, and the listener to hear a key.
const REPORT_LIMIT: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);
const LATIN_TEXT: &str = "Ab_1 (x+y)";
const CHINESE_TEXT: &str = "你好，世界";

#[derive(Clone, Copy)]
enum Trial {
    Read,
    Click,
    Set,
    Chinese,
    Dialog,
    Capture,
    StopKey,
}

/// Why a check failed.
struct Fault(String);

impl From<ToolError> for Fault {
    fn from(error: ToolError) -> Self {
        Self(error.message)
    }
}

impl From<deskhand_platform::Error> for Fault {
    fn from(error: deskhand_platform::Error) -> Self {
        Self(error.to_string())
    }
}

pub(super) async fn check(
    config: &Config,
    runtime: &ToolRuntime,
    program: &Path,
    printer: &mut Printer,
) -> Result<(), Fatal> {
    let deadline = Instant::now() + TIME_LIMIT;
    let desktop = runtime.desktop_with_display().map_err(|why| Fatal(Exit::Failed, why))?;
    let call = runtime.toolbox.begin("doctor", &[EffectKind::Look, EffectKind::Operate]);
    // The stop key is last, since it ends this run's own steps too.
    for (subject, trial) in [
        (tr!("read"), Trial::Read),
        (tr!("click"), Trial::Click),
        (tr!("set"), Trial::Set),
        (tr!("Chinese text"), Trial::Chinese),
        (tr!("dialog"), Trial::Dialog),
        (tr!("capture"), Trial::Capture),
        (tr!("stop key"), Trial::StopKey),
    ] {
        if let Some(why) = obstacle(trial, config) {
            printer.print(Check::warning(&subject, why));
            continue;
        }
        // Each check has a new window, so that one failure does not cause the next.
        let work = async {
            TestWindow::open(program, desktop.drive(&call).await).await?.run(trial, config).await
        };
        let work = tokio::time::timeout_at(deadline.into(), work);
        let ended = match trial {
            Trial::StopKey => work.await,
            _ => {
                let stop_signal = runtime.toolbox.stop_signal();
                stop_signal
                    .run_until_triggered(work)
                    .await
                    .map_err(|stopped| Fatal(Exit::Stopped, stopped.message))?
            }
        };
        let late = |_| Err(Fault(tr!("The time for the checks ran out.")));
        printer.print(Check::new(&subject, ended.unwrap_or_else(late).map_err(|Fault(why)| why)));
    }
    Ok(())
}

/// Why `trial` is left out here.
fn obstacle(trial: Trial, config: &Config) -> Option<String> {
    let Trial::StopKey = trial else { return None };
    let has_others = deskhand_watch::live::has_runs(&config.folders().live());
    let busy = has_others.then(|| {
        tr!("It was not pressed, since that would stop another Deskhand that is running.")
    });
    config.listen_for_stop_key(Default::default()).err().or(busy)
}

struct TestWindow<'a> {
    driver: Driver<'a>,
    window: Window,
    reports: Lines<BufReader<ChildStdout>>,
    _job: Job,
}

impl<'a> TestWindow<'a> {
    async fn open(program: &Path, mut driver: Driver<'a>) -> Result<Self, Fault> {
        let failed =
            |why: String| Fault(tr!("The test window did not open: {why}", why = why.trim()));
        let mut command = Command::new(program);
        command
            .args(["doctor", "window"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut job = Job::spawn(command).map_err(|error| failed(error.to_string()))?;
        let (_, stdout, mut stderr) = job.take_pipes().ok_or_else(|| failed(String::new()))?;
        let window = loop {
            let is_own = |window: &Window| {
                Some(window.pid) == job.id() && window.title == TITLE && !window.minimized
            };
            if let Some(window) = driver.windows()?.into_iter().find(is_own) {
                break window;
            }
            if job.exit_status().is_some() {
                let mut why = String::new();
                let _ = stderr.read_to_string(&mut why).await;
                return Err(failed(why));
            }
            tokio::time::sleep(POLL).await;
        };
        driver.select_window(&window).await?;
        driver.forbid_descriptions();
        Ok(Self { driver, window, reports: BufReader::new(stdout).lines(), _job: job })
    }

    async fn run(mut self, trial: Trial, config: &Config) -> Result<String, Fault> {
        match trial {
            Trial::Read => self.read().await,
            Trial::Click => {
                self.save(FIRST_TEXT).await?;
                Ok(tr!("The button's handler ran."))
            }
            Trial::Set => self.enter(LATIN_TEXT).await,
            Trial::Chinese => self.enter(CHINESE_TEXT).await,
            Trial::Dialog => {
                self.save(FIRST_TEXT).await?;
                self.click(OK, Report::Confirmed).await?;
                Ok(tr!("A dialog was found and answered."))
            }
            Trial::Capture => self.capture().await,
            Trial::StopKey => self.press_stop_key(config).await,
        }
    }

    async fn field(&mut self) -> Result<Node, Fault> {
        let view = self.driver.view().await?;
        let described = view.panes.iter().filter(|pane| pane.is_described);
        let mut nodes = described.flat_map(|pane| deskhand_desktop::descendants(&pane.root));
        let field = nodes.find(|node| node.role == Role::TextField).cloned();
        field.ok_or_else(|| {
            Fault(tr!("The window's accessibility tree is missing, or has no text field."))
        })
    }

    async fn read(&mut self) -> Result<String, Fault> {
        self.driver.check().await?;
        let text = self.field().await?.value.unwrap_or_default();
        // Where the usual service fails, a back end may still read the system's own controls in another way.
        match (self.driver.view().await?.why_no_tree(), text == FIRST_TEXT) {
            (Some(why), _) => Err(Fault(why.into())),
            (None, true) => Ok(tr!("The field and its text were read.")),
            (None, false) => Err(differs(&quote(&text), &quote(FIRST_TEXT))),
        }
    }

    async fn click(&mut self, button: &str, expected: Report) -> Result<(), Fault> {
        let target = format!("button {}", quote(button)).parse::<Target>();
        self.driver.act(Action::click(target.map_err(|error| Fault(error.to_string()))?)).await?;
        match timeout(REPORT_LIMIT, self.reports.next_line()).await {
            Ok(Ok(Some(line))) if Report::parse(&line).as_ref() == Some(&expected) => Ok(()),
            Ok(Ok(Some(line))) => Err(differs(&quote(&line), &quote(&expected.to_string()))),
            _ => Err(Fault(tr!(
                "The click on {button} was sent, but the window did not get it.",
                button
            ))),
        }
    }

    async fn save(&mut self, expected: &str) -> Result<(), Fault> {
        self.click(SAVE, Report::Saved(expected.into())).await
    }

    async fn set(&mut self, text: &str) -> Result<(), Fault> {
        let field =
            Role::TextField.to_string().parse().map_err(|error| Fault(format!("{error}")))?;
        self.driver.act(Action::Set(field, text.into())).await?;
        Ok(())
    }

    async fn enter(&mut self, text: &str) -> Result<String, Fault> {
        self.set(text).await?;
        self.save(text).await?;
        Ok(tr!("The window received {text}.", text = quote(text)))
    }

    /// Pixels that change with the text show that the picture is real, and that the field is where the tree says.
    async fn capture(&mut self) -> Result<String, Fault> {
        self.set("").await?;
        let before = self.field_colours().await?;
        self.set(LATIN_TEXT).await?;
        match self.field_colours().await? != before {
            true => Ok(tr!("A picture of the field shows its new text.")),
            false => Err(Fault(tr!("A picture of the field does not change with its text."))),
        }
    }

    async fn field_colours(&mut self) -> Result<Vec<u8>, Fault> {
        let area = self.field().await?.bounds.unwrap_or_default();
        let area = if self.window.placed { area } else { self.window.frame };
        Ok(self.driver.capture_still(area, Instant::now() + REPORT_LIMIT).await?.into_raw())
    }

    async fn press_stop_key(&mut self, config: &Config) -> Result<String, Fault> {
        // The window takes the keyboard first, since the key may mean something to another app.
        self.set(LATIN_TEXT).await?;
        self.driver.release_input();
        let key = config.stop_key();
        let Platform { listener, input, .. } = deskhand_platform::connect()?;
        let mut presses = listener.hotkeys(std::slice::from_ref(&key))?;
        while !input.claim()? {
            tokio::time::sleep(POLL).await;
        }
        let pressed = key.keys().into_iter().try_for_each(|part| input.key(part, true));
        input.release_all();
        pressed?;
        match timeout(REPORT_LIMIT, presses.recv()).await {
            Ok(Some(_)) => Ok(tr!("{key} was heard.", key)),
            _ => Err(Fault(tr!(
                "{key} was not heard. Choose another `stop_key` under [gui] in the settings.",
                key
            ))),
        }
    }
}

fn differs(found: &str, expected: &str) -> Fault {
    Fault(tr!("It gave {found}, and not {expected}.", found, expected))
}
