//! The trace's pictures. A thread encodes them, so that no step waits for that.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use deskhand_toolbox::trace::Trace;
use deskhand_vision::RgbImage;

/// With this many waiting, steps come faster than anybody will look at them, and go without.
const BACKLOG: usize = 4;

type Picture = (PathBuf, RgbImage);

pub(crate) struct Album {
    trace: Arc<Trace>,
    waiting: Arc<AtomicUsize>,
    /// Only `drop` takes these.
    worker: Option<(Sender<Picture>, JoinHandle<()>)>,
}

impl Album {
    pub(crate) fn new(trace: Arc<Trace>) -> Self {
        let ((queue, queued), waiting) = (channel::<Picture>(), Arc::<AtomicUsize>::default());
        let count = waiting.clone();
        let thread = std::thread::spawn(move || {
            for (path, picture) in queued {
                // A trace that cannot be written stops no work.
                let _ = deskhand_vision::snapshot(picture)
                    .map(|jpeg| deskhand_watch::live::publish(&path, &jpeg));
                count.fetch_sub(1, Ordering::Relaxed);
            }
        });
        Self { trace, waiting, worker: Some((queue, thread)) }
    }
}

impl deskhand_desktop::Album for Album {
    fn keep(&self, take: &dyn Fn() -> Option<RgbImage>) -> Option<String> {
        let (queue, _) =
            self.worker.as_ref().filter(|_| self.waiting.load(Ordering::Relaxed) < BACKLOG)?;
        let path = self.trace.place_for_picture()?;
        let (name, picture) = (path.file_name()?.to_str()?.into(), take()?);
        self.waiting.fetch_add(1, Ordering::Relaxed);
        queue.send((path, picture)).ok().map(|()| name)
    }
}

impl Drop for Album {
    fn drop(&mut self) {
        if let Some((queue, thread)) = self.worker.take() {
            drop(queue);
            let _ = thread.join();
        }
    }
}
