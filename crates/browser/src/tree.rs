//! Pages as trees: reading them through their frames, and the requests that their elements take.

use async_trait::async_trait;
use deskhand_platform::{
    Activity, Cover, Error, Fidelity, Handle, Node, Point, Rect, Request, Result, Rows, RowsFrom,
    Scope, Selection, States, Tree, TreeSnapshot, Window, WindowKind,
};
use deskhand_step::Role;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::activity::PageActivity;
use crate::client::Client;
use crate::element::{Item, Placement, split_handle};
use crate::rows::{self, BuiltRows};
use crate::state::{Dialog, Document, Load};
use crate::{Web, dialog, text};

/// Frames that are nested deeper are not read.
const MAX_FRAME_DEPTH: usize = 6;
const MAX_ADDRESS_CHARS: usize = 200;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageReading {
    page: Item,
    is_cut: bool,
    title: String,
}

#[derive(Deserialize)]
struct SelectedText {
    start: Option<usize>,
    text: String,
    #[serde(rename = "box")]
    area: Option<[i32; 4]>,
}

fn scope_argument(scope: Scope) -> Value {
    json!({"whole": scope.offscreen, "options": scope.offscreen || scope.menus, "ids": scope.ids, "mayReuse": scope.may_reuse})
}

/// An element of a page, with its document.
struct Element<'a> {
    client: &'a Client,
    document: Document,
    key: &'a str,
}

impl<'a> Element<'a> {
    fn of(client: &'a Client, handle: &'a Handle) -> Result<Self> {
        let (number, key) = split_handle(handle)?;
        Ok(Self { client, document: client.state().document(number)?.1.clone(), key })
    }

    /// Calls a function of the script with the element's key, and then `more`.
    async fn run<T: serde::de::DeserializeOwned>(
        &self,
        function: &str,
        more: &[Value],
    ) -> Result<T> {
        self.client.run(&self.document, function, [&[json!(self.key)], more].concat().into()).await
    }

    /// Where the element's document is now.
    async fn placement(&self, window: &Window) -> Result<Placement> {
        match &self.document.owner {
            Some(owner) => {
                Box::pin(Element::of(self.client, owner)?.content_placement(window)).await
            }
            None => Ok(Placement::of_page(window.bounds)),
        }
    }

    /// Where the document is that this `iframe` element holds.
    async fn content_placement(&self, window: &Window) -> Result<Placement> {
        let outer = self.placement(window).await?;
        let ([x, y], scale, area) = self.run::<([i32; 2], f64, _)>("locateFrame", &[]).await?;
        Ok(Placement {
            corner: Point {
                x: outer.corner.x + outer.scaled(x),
                y: outer.corner.y + outer.scaled(y),
            },
            scale: outer.scale * scale,
            clip: outer.in_tab(area),
        })
    }

    /// The id of the frame that this `iframe` element holds.
    async fn frame_id(&self) -> Result<String> {
        let object = json!({"objectId": self.client.object_of(&self.document, self.key).await?});
        let reply = self.client.call(&self.document.session, "DOM.describeNode", object).await?;
        Ok(text(&reply["node"]["frameId"]).into())
    }

    /// Checks each frame around the element too, since the page may have put something over it.
    async fn cover(&self, window: &Window, point: Point) -> Result<Cover> {
        let Placement { corner, scale, .. } = self.placement(window).await?;
        let inside =
            [point.x - corner.x, point.y - corner.y].map(|length| json!(f64::from(length) / scale));
        let cover = self.run::<Option<String>>("coverOf", &inside).await?;
        match (cover, &self.document.owner) {
            (Some(name), _) => Ok(Cover::Certain(name)),
            (None, Some(owner)) => {
                Box::pin(Element::of(self.client, owner)?.cover(window, point)).await
            }
            (None, None) => Ok(Cover::Nothing),
        }
    }
}

/// One read of a tab.
struct Reader<'a> {
    client: &'a Client,
    window: &'a Window,
    scope: Scope,
    is_cut: bool,
}

impl Reader<'_> {
    /// Reads the document in `frame`, and returns it with its title.
    async fn document(
        &mut self,
        frame: &str,
        document: &Document,
        placement: Placement,
        depth: usize,
    ) -> Result<(Node, String)> {
        let (address, filter) = {
            let state = self.client.state();
            (state.addresses.get(frame).cloned().unwrap_or_default(), state.filter.clone())
        };
        // A service worker can supply a page with no request.
        if let (Ok(url), Some(allows)) = (address.parse(), filter) {
            allows(&url).map_err(Error::Refused)?;
        }
        let PageReading { page, is_cut, title } =
            self.client.run(document, "readPage", json!([scope_argument(self.scope)])).await?;
        let mut page = page.into_node(document.number, placement);
        self.is_cut |= is_cut;
        self.add_frames(&mut page, depth).await;
        page.note = Some(address.chars().take(MAX_ADDRESS_CHARS).collect());
        Ok((page, title))
    }

    /// Fills each `iframe` element below `parent` with its document.
    async fn add_frames(&mut self, parent: &mut Node, depth: usize) {
        let mut unvisited: Vec<_> = parent.children.iter_mut().collect();
        while let Some(node) = unvisited.pop() {
            match node.role {
                Role::WebArea => self.fill_frame(node, depth + 1).await,
                _ => unvisited.extend(&mut node.children),
            }
        }
    }

    async fn fill_frame(&mut self, node: &mut Node, depth: usize) {
        match Box::pin(self.frame(&node.handle, depth)).await {
            Ok((page, title)) => {
                (node.children, node.unread, node.note) = (page.children, page.unread, page.note);
                if node.name.is_empty() {
                    node.name = title;
                }
            }
            Err(Error::Gone) => node.states |= States::LOADING,
            Err(error) => node.note = Some(format!("not read: {error}")),
        }
    }

    async fn frame(&mut self, owner: &Handle, depth: usize) -> Result<(Node, String)> {
        if depth > MAX_FRAME_DEPTH {
            return Err(Error::Refused("it is nested too deep".into()));
        }
        let (client, element) = (self.client, Element::of(self.client, owner)?);
        let known = client.state().frames.get(owner).cloned();
        let frame = match known {
            Some(frame) => frame,
            None => element.frame_id().await?,
        };
        let (document, placement) = (
            client.document_in(&element.document.session, &frame).await?,
            element.content_placement(self.window).await?,
        );
        client.update(|state| {
            state.frames.insert(owner.clone(), frame.clone());
            if let Some(own) = state.documents.get_mut(&frame) {
                (own.owner, own.corner) = (Some(owner.clone()), placement.corner);
            }
        });
        self.document(&frame, &document, placement, depth).await
    }

    /// Reads the tab's page, or gives it as it last was if it cannot answer. Also says whether it is still to come.
    async fn page(&mut self) -> Result<(Node, bool)> {
        let (client, id) = (self.client, self.window.id);
        let (session, frame, load) = client
            .state()
            .tab(id)
            .map(|tab| (tab.session.clone(), tab.target.clone(), tab.load))?;
        let placement = Placement::of_page(self.window.bounds);
        let read = match load {
            Load::Crashed => Err(Error::Refused("the page has crashed. Open it again".into())),
            Load::Requested => Err(Error::Gone),
            _ => match client.document_in(&session, &frame).await {
                Ok(document) => self.document(&frame, &document, placement, 0).await,
                Err(error) => Err(error),
            },
        };
        let mut state = client.state();
        let (is_paused, is_downloading) = (state.is_paused(&session), !state.downloads.is_empty());
        let tab = state.tab(id)?;
        let blank = |note| Node {
            note,
            ..Node::new(Handle(format!("web:tab {}", id.0).into()), Role::WebArea, "no page".into())
        };
        let (mut page, is_pending) = match read {
            Ok((page, title)) => {
                tab.title = title;
                tab.last_read =
                    Some(page.clone()).filter(|_| !self.scope.offscreen).or(tab.last_read.take());
                (page, tab.load == Load::Parsing)
            }
            Err(_) if is_paused => (tab.last_read.clone().unwrap_or_else(|| blank(None)), false),
            Err(Error::Gone) => (tab.last_read.clone().unwrap_or_else(|| blank(None)), true),
            Err(Error::Refused(why)) => (blank(Some(why)), false),
            Err(error) => return Err(error),
        };
        page.states.set(States::LOADING, is_pending);
        if let Some(note) = &mut page.note {
            note.extend(is_pending.then_some("; still loading"));
            note.extend(is_downloading.then_some("; a download is running"));
        }
        page.children.splice(..0, state.notices.iter().cloned());
        state.notices_read = state.notices.len();
        Ok((page, is_pending))
    }
}

/// The dialog that is `window`, if it is one.
fn dialog_of(client: &Client, window: &Window) -> Result<Option<Dialog>> {
    client.state().dialog(window.id)
}

#[async_trait]
impl Tree for Web {
    async fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Only the first tab is read, since the others are not in use.
    async fn read(&self, windows: &[Window], scope: Scope) -> Result<TreeSnapshot> {
        let Ok(client) = self.client() else { return Ok(TreeSnapshot::default()) };
        client.state().input.clicks = 0;
        let mut trees = TreeSnapshot::default();
        let first = windows.iter().find(|window| window.kind == WindowKind::Normal);
        for window in windows {
            let handle = |part| Handle(format!("web:{part} {}", window.id.0).into());
            let root = |content| Node {
                children: vec![content],
                ..Node::new(handle("window"), Role::Window, String::new())
            };
            let root = match dialog_of(&client, window)? {
                Some(dialog) => dialog.root(window.bounds),
                None if Some(window) == first => {
                    let mut reader = Reader { client: &client, window, scope, is_cut: false };
                    let (page, is_pending) = reader.page().await?;
                    let has_new_title = client
                        .state()
                        .tab(window.id)
                        .is_ok_and(|tab| !tab.title.is_empty() && tab.title != window.title);
                    (trees.pending, trees.truncated) = (is_pending || has_new_title, reader.is_cut);
                    root(page)
                }
                None => root(Node::new(
                    handle("other"),
                    Role::StaticText,
                    "another tab: `focus` on its title shows it".into(),
                )),
            };
            trees.roots.push((window.id, root));
        }
        Ok(trees)
    }

    async fn read_part(
        &self,
        window: &Window,
        _: &[Rect],
        element: &Handle,
        scope: Scope,
    ) -> Result<Node> {
        let client = self.client()?;
        if let Some(dialog) = dialog_of(&client, window)? {
            return dialog
                .root(window.bounds)
                .children
                .into_iter()
                .find(|part| part.handle == *element)
                .ok_or(Error::Gone);
        }
        let element = Element::of(&client, element).map_err(|_| Error::Gone)?;
        let item: Item = element.run("readItem", &[scope_argument(scope)]).await?;
        let mut holder = Node::new(Handle("".into()), Role::Group, String::new());
        let mut node = item.into_node(element.document.number, element.placement(window).await?);
        let mut reader = Reader { client: &client, window, scope, is_cut: false };
        if node.role == Role::WebArea && !node.children.is_empty() {
            reader.add_frames(&mut node, 0).await;
            return Ok(node);
        }
        holder.children.push(node);
        reader.add_frames(&mut holder, 0).await;
        Ok(holder.children.remove(0))
    }

    async fn read_rows(
        &self,
        _: &Window,
        element: &Handle,
        from: RowsFrom<'_>,
    ) -> Result<Option<Rows>> {
        let client = self.client()?;
        let element = Element::of(&client, element)?;
        if from != RowsFrom::Here {
            client.update(|state| state.begin_input(true));
        }
        Ok(Some(element.run::<BuiltRows>("readRows", &rows::arguments(from)).await?.into()))
    }

    async fn cover(&self, window: &Window, element: &Handle, point: Point) -> Result<Cover> {
        let client = self.client()?;
        match Element::of(&client, element) {
            Err(Error::Unsupported) => Ok(Cover::Nothing),
            element => {
                let element = element?;
                client.state().input.document = Some(element.document.number);
                element.cover(window, point).await
            }
        }
    }

    async fn fidelity(&self, window: &Window, element: &Node, request: Request<'_>) -> Fidelity {
        let is_scripted = async || {
            Element::of(&*self.client()?, &element.handle)?.run::<bool>("isScripted", &[]).await
        };
        match (request, element.role) {
            _ if window.kind == WindowKind::Dialog => dialog::fidelity(element, request),
            (Request::SetFiles(_), _) => Fidelity::Required,
            (Request::Select, Role::Option)
            | (Request::SetText(_), Role::TextField | Role::Slider)
                if (element.role == Role::Option || element.states.contains(States::PICKER))
                    && is_scripted().await == Ok(true) =>
            {
                Fidelity::Required
            }
            // These requests select the text, and then type with the browser's real keys.
            (Request::SetText(_) | Request::InsertText(_), Role::TextField | Role::Combobox) => {
                Fidelity::Proved
            }
            _ => Fidelity::Unproved,
        }
    }

    async fn cell(&self, _: &Window, _: &Handle, _: &str) -> Result<Node> {
        Err(Error::Unsupported)
    }

    async fn selection(&self, window: &Window, element: &Handle) -> Result<Selection> {
        let client = self.client()?;
        let element = Element::of(&client, element)?;
        let SelectedText { start, text, area } = element.run("selection", &[]).await?;
        Ok(Selection {
            start: start.unwrap_or_default(),
            text,
            bounds: element.placement(window).await?.in_tab(area),
        })
    }

    async fn perform(&self, window: &Window, element: &Handle, request: Request<'_>) -> Result<()> {
        let client = self.client()?;
        if let Some(dialog) = dialog_of(&client, window)? {
            return dialog.perform(&client, element, request).await;
        }
        let element = Element::of(&client, element)?;
        let is_scripted = async || element.run::<bool>("isScripted", &[]).await;
        let focus = async |function| {
            element.run::<bool>(function, &[]).await?.then_some(()).ok_or(Error::Unsupported)
        };
        client.update(|state| {
            state.begin_input(matches!(
                request,
                Request::Reveal | Request::ScrollToStart | Request::ScrollForward
            ));
            state.input.document = Some(element.document.number);
        });
        let done = match request {
            Request::Focus => focus("giveFocus").await,
            Request::Leave => element.run("leave", &[]).await,
            Request::Reveal => element.run("reveal", &[]).await,
            Request::ScrollToStart | Request::ScrollForward => {
                element.run("scrollList", &[json!(request == Request::ScrollToStart)]).await
            }
            Request::SelectText(start, end) => {
                element.run("selectText", &[json!(start), json!(end)]).await
            }
            Request::Select if is_scripted().await? => element.run("chooseOption", &[]).await,
            Request::SetText(text) if is_scripted().await? => {
                element.run("setValue", &[json!(text)]).await
            }
            Request::SetText(text) => {
                focus("prepareTyping").await.and_then(|()| client.replace_selection(text))
            }
            Request::InsertText(text) => client.type_text(text),
            Request::SetFiles([_, _, ..])
                if !element.run::<bool>("takesSeveralFiles", &[]).await? =>
            {
                Err(dialog::takes_one_file())
            }
            Request::SetFiles(files) => {
                let object = client.object_of(&element.document, element.key).await?;
                client
                    .call(
                        &element.document.session,
                        "DOM.setFileInputFiles",
                        json!({"files": files, "objectId": object}),
                    )
                    .await
                    .map(drop)
            }
            _ => Err(Error::Unsupported),
        };
        // A handler that shows a dialog holds the reply back, but has had the request.
        done.or_else(|error| {
            if client.state().is_paused(&element.document.session) { Ok(()) } else { Err(error) }
        })
    }

    async fn watch(&self, _: &Window) -> Result<Box<dyn Activity>> {
        Ok(Box::new(PageActivity::new(self.client()?)))
    }
}
