//! Starts the browser, and closes it so that it writes its profile.

use std::fs::{self, File};
use std::io;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use deskhand_platform::{Error, Result};
use deskhand_process::Job;
use serde_json::json;

use crate::client::Client;
use crate::connection::{BROWSER, Connection};
use crate::problems::Problems;
use crate::profile::Profile;
use crate::state::State;
use crate::{Options, events, find_executable};

const START_LIMIT: Duration = Duration::from_secs(45);
const CLOSE_LIMIT: Duration = Duration::from_secs(5);
/// How long the end waits for downloads.
const DOWNLOAD_LIMIT: Duration = Duration::from_secs(60);
const OUTPUT_FILE: &str = "output.log";

const ARGUMENTS: [&str; 15] = [
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // The system's keyring would ask for its password.
    "--password-store=basic",
    "--use-mock-keychain",
    // A page must go on working while the user's windows cover it.
    "--disable-backgrounding-occluded-windows",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-smooth-scrolling",
    // A page from the cache would make no request for the host lists to judge.
    "--disable-back-forward-cache",
    // A browser that starts itself again on Windows would lose the pipes.
    "--edge-skip-compat-layer-relaunch",
];
/// Pages that are loaded ahead, and the restart without an administrator's rights, are off for the same two reasons.
/// Edge would sign a new profile in to the account that the user has in Windows, and so to that one's sites.
const DISABLE_FEATURES: &str =
    "--disable-features=Prerender2,AutoDeElevate,Translate,msImplicitSignin,msForceBrowserSignIn";

/// A running browser. The process ends before its profile is let go.
pub(crate) struct Instance {
    pub client: Arc<Client>,
    job: Job,
    profile: Profile,
}

impl Instance {
    pub(crate) async fn start(options: &Options, problems: Arc<Mutex<Problems>>) -> Result<Self> {
        let program = options
            .executable
            .clone()
            .map_or_else(find_executable, Ok)
            .map_err(Error::Unavailable)?;
        let unusable = |error| {
            Error::Failed(format!(
                "the browser's folder {} cannot be used: {error}",
                options.folder.display()
            ))
        };
        let profile = Profile::take(&options.folder).map_err(unusable)?;
        let not_started =
            |why: String| Error::Failed(format!("{} did not start: {why}", program.display()));
        let command = tokio::process::Command::new(&program);
        let instance = Self::spawn(command, options, profile, problems)
            .map_err(|error| not_started(error.to_string()))?;
        match instance.set_up().await {
            Ok(()) => Ok(instance),
            Err(error) => {
                let output = fs::read_to_string(instance.profile.folder.join(OUTPUT_FILE))
                    .unwrap_or_default();
                let last = output.lines().rfind(|line| !line.trim().is_empty());
                Err(not_started(last.map_or_else(|| error.to_string(), String::from)))
            }
        }
    }

    fn spawn(
        mut command: tokio::process::Command,
        options: &Options,
        profile: Profile,
        problems: Arc<Mutex<Problems>>,
    ) -> io::Result<Self> {
        let ((its_input, our_output), (our_input, its_output)) = (io::pipe()?, io::pipe()?);
        let [input, output] = deskhand_process::pass_pipes(&mut command, &its_input, &its_output)?;
        let mut profile_argument = std::ffi::OsString::from("--user-data-dir=");
        profile_argument.push(std::path::absolute(&profile.folder)?);
        // Only the last such argument counts.
        let features = options
            .arguments
            .iter()
            .filter_map(|argument| argument.strip_prefix("--disable-features="));
        options.withheld.iter().for_each(|name| _ = command.env_remove(name));
        command
            .args(ARGUMENTS)
            .args(cfg!(windows).then(|| format!("--remote-debugging-io-pipes={input},{output}")))
            .args(options.is_headless.then_some("--headless"))
            // The browser refuses to start its sandbox as root.
            .args(deskhand_process::is_root().then_some("--no-sandbox"))
            .arg(profile_argument)
            .arg(format!("--window-size={},{}", options.size.0, options.size.1))
            .args(&options.arguments)
            .arg(features.fold(DISABLE_FEATURES.to_owned(), |all, more| format!("{all},{more}")))
            .arg("about:blank")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(profile.folder.join(OUTPUT_FILE))?);
        let job = Job::spawn(command)?;
        let client = Arc::new(Client {
            connection: Connection::new(our_output),
            pid: job.id().unwrap_or_default(),
            problems,
            logins: profile.logins.clone(),
            downloads: options.downloads.clone(),
            state: Mutex::default(),
            updated: Default::default(),
        });
        let receiver = client.clone();
        std::thread::spawn(move || {
            receiver.connection.receive(our_input, |event| events::apply(&receiver, event));
            receiver.update(|state| {
                (state.is_closed, state.tabs, state.listener) = (true, Vec::new(), None)
            });
        });
        Ok(Self { client, job, profile })
    }

    async fn set_up(&self) -> Result<()> {
        let (client, deadline) = (&self.client, tokio::time::Instant::now() + START_LIMIT);
        let documents =
            json!({"patterns": [{"resourceType": "Document"}, {"urlPattern": "file:*"}]});
        client.call_by(deadline, BROWSER, "Fetch.enable", documents).await?;
        for mut cookie in client.logins.load() {
            if let Some(fields) = cookie.as_object_mut().filter(|fields| fields["session"] == true)
            {
                fields.remove("expires");
            }
            // One cookie that the browser refuses would fail a whole list.
            client.connection.send(BROWSER, "Storage.setCookies", json!({"cookies": [cookie]}));
        }
        let downloads = json!({"behavior": "allowAndName", "downloadPath": client.downloads, "eventsEnabled": true});
        client.call(BROWSER, "Browser.setDownloadBehavior", downloads).await?;
        client.call(BROWSER, "Target.setAutoAttach", events::auto_attach()).await?;
        // A navigation that overtakes the tab's preparation can crash its page.
        let is_ready = |state: &State| {
            state.front().is_ok_and(|tab| state.documents.contains_key(&tab.target))
        };
        match client.until(deadline, is_ready).await {
            true => Ok(()),
            false => Err(Error::Unresponsive),
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let is_idle = |state: &State| state.is_closed || state.downloads.is_empty();
        if !block_until(DOWNLOAD_LIMIT, || is_idle(&self.client.state())) {
            tracing::warn!(names = ?self.client.state().downloads.values(), "downloads did not finish");
        }
        let client = self.client.clone();
        self.client.connection.send_then(BROWSER, "Storage.getCookies", json!({}), move |reply| {
            // A browser that never had a page has not been given the stored cookies yet.
            let had_page = client.state().filter.is_some();
            if had_page && let Ok(reply) = reply {
                client.logins.save(&reply["cookies"]);
            }
            client.connection.send(BROWSER, "Browser.close", json!({}));
        });
        block_until(CLOSE_LIMIT, || self.job.exit_status().is_some());
    }
}

fn block_until(limit: Duration, mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() && start.elapsed() < limit {
        std::thread::sleep(Duration::from_millis(5));
    }
    holds()
}
