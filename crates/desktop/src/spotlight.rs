//! The outline around the target in use.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use deskhand_platform::{Overlay, Rect, Shown};
use deskhand_toolbox::lock;

/// How long an outline stays. Most steps are over sooner than the eye follows.
pub(crate) const LINGER: Duration = Duration::from_millis(500);
/// How long an app gets to paint what an outline covered.
const REPAINT: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(crate) struct Spotlight(Arc<Mutex<Lit>>);

#[derive(Default)]
struct Lit {
    shown: Option<Shown>,
    /// When it last came or went.
    changed: Option<Instant>,
}

impl Lit {
    fn go_out(&mut self) {
        if self.shown.take().is_some() {
            self.changed = Some(Instant::now());
        }
    }
}

impl Spotlight {
    /// A desktop that cannot show it is operated all the same.
    pub(crate) fn show(&self, overlay: &dyn Overlay, area: Rect) {
        let (lit, now) = (self.0.clone(), Some(Instant::now()));
        *lock(&lit) = Lit { shown: overlay.outline(area).ok(), changed: now };
        tokio::spawn(async move {
            tokio::time::sleep(LINGER).await;
            Some(lock(&lit))
                .filter(|lit| lit.changed == now)
                .into_iter()
                .for_each(|mut lit| lit.go_out());
        });
    }

    /// Returns once no trace of it is on the screen.
    pub(crate) fn clear(&self) {
        let mut lit = lock(&self.0);
        lit.go_out();
        std::thread::sleep(
            lit.changed.map_or(Duration::ZERO, |at| REPAINT.saturating_sub(at.elapsed())),
        );
    }

    pub(crate) fn is_lit(&self) -> bool {
        lock(&self.0).shown.is_some()
    }
}
