//! [`Tree`] for systems whose accessibility calls block: UI Automation, Win32 and the AX API.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;

use crate::{
    Activity, Cover, Error, Fidelity, Handle, Node, Point, Rect, Request, Result, Scope, Selection,
    Tree, TreeSnapshot, Window,
};

/// How long an app may take over one call, or over all its windows.
const APP_LIMIT: Duration = Duration::from_secs(10);
/// A press that opens a modal dialog may not return until that closes.
const PRESS_LIMIT: Duration = Duration::from_millis(1500);
/// Deskhand does not subscribe to events on these systems, so an app is given this long to react.
const REACTION_TIME: Duration = Duration::from_millis(60);

/// One OS's blocking accessibility API. A call blocks for as long as the app takes to answer.
pub(crate) trait TreeSource: Send + Sync + 'static {
    fn check(&self) -> Result<()>;
    /// Reads one window. The snapshot has no root if the window has no tree.
    fn read(&self, window: &Window, scope: Scope) -> Result<TreeSnapshot>;
    /// Reads one element, if there is a quicker way than to read its window.
    fn read_part(&self, _: &Window, _: &Handle, _: Scope) -> Result<Option<Node>> {
        Ok(None)
    }
    fn fidelity(&self, _: &Window, _: &Handle, _: Request<'_>) -> Fidelity {
        Fidelity::Unproved
    }
    fn cell(&self, window: &Window, sheet: &Handle, address: &str) -> Result<Node>;
    fn selection(&self, window: &Window, element: &Handle) -> Result<Selection>;
    fn perform(&self, window: &Window, element: &Handle, request: Request<'_>) -> Result<()>;
}

pub(crate) struct BlockingTree<S>(pub Arc<S>);

impl<S: TreeSource> BlockingTree<S> {
    /// Starts `work` at once. The future gives its result, or fails after `limit`.
    fn start<T: Send + 'static, W: FnOnce(&S) -> Result<T> + Send + 'static>(
        &self,
        limit: Duration,
        work: W,
    ) -> impl Future<Output = Result<T>> + use<S, T, W> {
        let (source, (sender, receiver)) = (self.0.clone(), tokio::sync::oneshot::channel());
        // A runtime would wait at its end for a blocking task of its own, and a call may never return.
        let thread = std::thread::Builder::new().spawn(move || _ = sender.send(work(&source)));
        let deadline = Instant::now() + limit;
        async move {
            thread
                .map_err(|error| Error::Failed(format!("no thread could be started: {error}")))?;
            let done = tokio::time::timeout_at(deadline, receiver).await;
            done.map_err(|_| Error::Unresponsive)?
                .map_err(|_| Error::Failed("reading the app ended unexpectedly".into()))?
        }
    }
}

/// A request that can move to another thread.
struct OwnedRequest(Request<'static>, String);

impl OwnedRequest {
    /// Returns `None` for a request that none of these systems takes.
    fn new(request: Request<'_>) -> Option<Self> {
        let plain = match request {
            Request::SetText(text) => return Some(Self(Request::SetText(""), text.into())),
            Request::Press => Request::Press,
            Request::Select => Request::Select,
            Request::SelectText(start, end) => Request::SelectText(start, end),
            Request::Focus => Request::Focus,
            Request::SetNumber(number) => Request::SetNumber(number),
            Request::Expand => Request::Expand,
            Request::Reveal => Request::Reveal,
            Request::ScrollToStart => Request::ScrollToStart,
            Request::ScrollForward => Request::ScrollForward,
            Request::InsertText(_)
            | Request::SelectThrough(_)
            | Request::Leave
            | Request::SetFiles(_) => return None,
        };
        Some(Self(plain, String::new()))
    }

    fn get(&self) -> Request<'_> {
        if matches!(self.0, Request::SetText(_)) { Request::SetText(&self.1) } else { self.0 }
    }
}

/// Joins the readings of an app's windows. One that does not answer, or has closed, does not fail the others.
fn join(readings: Vec<Result<TreeSnapshot>>) -> Result<TreeSnapshot> {
    let (has_answer, mut all) = (readings.iter().any(Result::is_ok), TreeSnapshot::default());
    for reading in readings {
        match reading {
            Ok(one) => {
                all.roots.extend(one.roots);
                all.pending |= one.pending;
                all.truncated |= one.truncated;
                all.cause = all.cause.or(one.cause);
            }
            Err(Error::Gone) if has_answer => all.pending = true,
            Err(Error::Unresponsive) if has_answer => {
                all.truncated = true;
                all.cause = Some("the window does not answer".into());
            }
            Err(error) => return Err(error),
        }
    }
    Ok(all)
}

fn find_node(node: Node, handle: &Handle) -> Option<Node> {
    if node.handle == *handle {
        Some(node)
    } else {
        node.children.into_iter().find_map(|child| find_node(child, handle))
    }
}

#[async_trait]
impl<S: TreeSource> Tree for BlockingTree<S> {
    async fn check(&self) -> Result<()> {
        self.start(APP_LIMIT, S::check).await
    }

    async fn read(&self, windows: &[Window], scope: Scope) -> Result<TreeSnapshot> {
        let (mut started, mut readings) = (Vec::new(), Vec::new());
        for window in windows {
            let window = window.clone();
            started.push(self.start(APP_LIMIT, move |source| source.read(&window, scope)));
        }
        for reading in started {
            readings.push(reading.await);
        }
        join(readings)
    }

    async fn read_part(
        &self,
        window: &Window,
        _: &[Rect],
        element: &Handle,
        scope: Scope,
    ) -> Result<Node> {
        let (own, handle) = (window.clone(), element.clone());
        let part = self.start(APP_LIMIT, move |source| source.read_part(&own, &handle, scope));
        if let Some(node) = part.await? {
            return Ok(node);
        }
        for scope in [scope, Scope { ids: scope.ids, ..Scope::HIDDEN }] {
            let roots = self.read(std::slice::from_ref(window), scope).await?.roots;
            if let Some(node) = roots.into_iter().find_map(|(_, root)| find_node(root, element)) {
                return Ok(node);
            }
        }
        Err(Error::Gone)
    }

    async fn cover(&self, _: &Window, _: &Handle, _: Point) -> Result<Cover> {
        // No hit test is made in these trees, so only a real click can tell.
        Ok(Cover::Possible)
    }

    async fn fidelity(&self, window: &Window, element: &Node, request: Request<'_>) -> Fidelity {
        let Some(request) = OwnedRequest::new(request) else { return Fidelity::Unproved };
        let (window, handle) = (window.clone(), element.handle.clone());
        let ask = move |source: &S| Ok(source.fidelity(&window, &handle, request.get()));
        self.start(APP_LIMIT, ask).await.unwrap_or(Fidelity::Unproved)
    }

    async fn cell(&self, window: &Window, sheet: &Handle, address: &str) -> Result<Node> {
        let (window, sheet, address) = (window.clone(), sheet.clone(), address.to_owned());
        self.start(APP_LIMIT, move |source| source.cell(&window, &sheet, &address)).await
    }

    async fn selection(&self, window: &Window, element: &Handle) -> Result<Selection> {
        let (window, element) = (window.clone(), element.clone());
        self.start(APP_LIMIT, move |source| source.selection(&window, &element)).await
    }

    async fn perform(&self, window: &Window, element: &Handle, request: Request<'_>) -> Result<()> {
        let (window, element) = (window.clone(), element.clone());
        let owned = OwnedRequest::new(request).ok_or(Error::Unsupported)?;
        let limit = if request == Request::Press { PRESS_LIMIT } else { APP_LIMIT };
        match self.start(limit, move |source| source.perform(&window, &element, owned.get())).await
        {
            // The caller's next read shows whether the press arrived.
            Err(Error::Unresponsive) if request == Request::Press => Ok(()),
            done => done,
        }
    }

    async fn watch(&self, _: &Window) -> Result<Box<dyn Activity>> {
        Ok(Box::new(TimedActivity))
    }
}

struct TimedActivity;

#[async_trait]
impl Activity for TimedActivity {
    async fn settled(&mut self, deadline: Instant) {
        tokio::time::sleep_until(deadline.min(Instant::now() + REACTION_TIME)).await;
    }

    async fn changed(&mut self, deadline: Instant) -> bool {
        tokio::time::sleep_until(deadline).await;
        false
    }
}

#[cfg(test)]
mod tests {
    use deskhand_step::Role;

    use super::*;
    use crate::WindowId;
    use crate::uia::tests::window;

    /// An app whose first window has a tree, whose second does not answer, and whose others have closed.
    struct App;

    impl TreeSource for App {
        fn check(&self) -> Result<()> {
            Ok(())
        }

        fn read(&self, window: &Window, _: Scope) -> Result<TreeSnapshot> {
            let root = Node::new(Handle("dialog".into()), Role::Window, String::new());
            match window.id {
                WindowId(1) => {
                    Ok(TreeSnapshot { roots: vec![(window.id, root)], ..TreeSnapshot::default() })
                }
                WindowId(2) => Err(Error::Unresponsive),
                _ => Err(Error::Gone),
            }
        }

        fn cell(&self, _: &Window, _: &Handle, _: &str) -> Result<Node> {
            Err(Error::Unsupported)
        }

        fn selection(&self, _: &Window, _: &Handle) -> Result<Selection> {
            Err(Error::Unsupported)
        }

        fn perform(&self, _: &Window, _: &Handle, _: Request<'_>) -> Result<()> {
            Err(Error::Unsupported)
        }
    }

    async fn read(ids: &[u32]) -> Result<TreeSnapshot> {
        let windows: Vec<_> = ids.iter().map(|&id| window(id, "app")).collect();
        BlockingTree(Arc::new(App)).read(&windows, Scope::default()).await
    }

    #[tokio::test]
    async fn a_window_that_does_not_answer_fails_only_an_app_that_has_no_other() {
        let both = read(&[2, 1]).await.unwrap();
        assert_eq!((both.roots.len(), both.truncated), (1, true));
        assert_eq!(both.cause.unwrap(), "the window does not answer");
        assert!(read(&[1, 3]).await.unwrap().pending);
        assert_eq!(read(&[2]).await.unwrap_err(), Error::Unresponsive);
    }
}
