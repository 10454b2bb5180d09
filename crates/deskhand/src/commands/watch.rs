//! `deskhand watch` and `stop`, and the `--watch` flag.

use deskhand_app::WatchPage;
use deskhand_toolbox::tr;

use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal, terminal};

pub async fn watch(port: u16, stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    let page = WatchPage::serve(port, None).await?;
    terminal::result(page.address());
    terminal::hint(&tr!("That page follows every Deskhand of yours. Ctrl+C ends it."));
    stop.requested().await;
    Ok(Exit::Stopped)
}

pub fn stop_all() -> Result<Exit, Fatal> {
    let count = deskhand_watch::live::stop_all(&deskhand_config::Folders::find()?.live());
    terminal::result(&tr!("Told to stop: {count}.", count));
    Ok(Exit::Done)
}

/// Runs `work` while serving a watch page for this process.
pub async fn with_watch_page(
    work: impl Future<Output = Result<Exit, Fatal>>,
) -> Result<Exit, Fatal> {
    let page = WatchPage::serve(0, Some(std::process::id())).await?;
    terminal::hint(&tr!("Watch at {address}", address = page.address()));
    let ended = work.await;
    page.close().await;
    ended
}
