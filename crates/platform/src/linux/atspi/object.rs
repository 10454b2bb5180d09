//! One accessible object, and the calls that it answers.

use std::collections::HashMap;

use atspi_common::{Role, State, StateSet};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::zvariant::{DynamicType, OwnedValue, Type};

use super::app::App;
use super::protocol::{
    ACCESSIBLE, ACTION, Address, COMPONENT, EMBEDDED, HYPERLINK, HYPERTEXT, NULL_PATH, ON_SCREEN,
    ROOT, TABLE, TEXT,
};
use crate::{Error, Handle, Point, Rect, Result};

/// Deeper than any real tree. The limit also ends a cycle.
pub(super) const MAX_DEPTH: usize = 120;
/// The row number that stands for a table's header.
pub(super) const HEADER_ROW: i32 = -1;
/// Only a spreadsheet has this many columns.
pub(super) const SHEET_COLUMNS: i32 = 1024;

#[derive(Clone)]
pub(super) struct Object<'a> {
    pub app: &'a App,
    pub path: String,
    /// A stable handle, for when the toolkit makes a new object each time that it is asked for one.
    alias: Option<Handle>,
}

impl App {
    pub(super) fn root(&self) -> Object<'_> {
        Object::new(self, ROOT.into())
    }
}

impl<'a> Object<'a> {
    fn new(app: &'a App, path: String) -> Self {
        Self { app, path, alias: None }
    }

    /// The object behind a handle. A table's rows and cells are looked up by position.
    pub(super) async fn of(app: &'a App, handle: &Handle) -> Result<Self> {
        let own = handle.0.strip_prefix(&app.name).filter(|path| path.starts_with('/'));
        let (path, position) = split_handle(own.ok_or(Error::Gone)?);
        let mut indices = path.split('@');
        let mut object = Self::new(app, indices.next().unwrap_or_default().into());
        for index in indices {
            let index = index.parse().map_err(|_| Error::Gone)?;
            object = object.child(index).await?.with_index_handle(&object, index);
        }
        match position {
            Some((HEADER_ROW, column)) => object.header_of(column).await,
            Some((row, column)) => object.cell_at(row, column).await,
            None => Ok(object),
        }
    }

    pub(super) fn handle(&self) -> Handle {
        self.alias
            .clone()
            .unwrap_or_else(|| Handle(format!("{}{}", self.app.name, self.path).into()))
    }

    /// The same object, with a handle derived from its index in `parent`.
    pub(super) fn with_index_handle(self, parent: &Self, index: i32) -> Self {
        Self { alias: Some(Handle(format!("{}@{index}", parent.handle().0).into())), ..self }
    }

    /// This object and its ancestors, nearest first.
    pub(super) async fn self_and_ancestors(&self) -> Vec<Self> {
        let mut all = vec![self.clone()];
        while all.len() < MAX_DEPTH
            && let Ok(parent) = all[all.len() - 1].parent().await
        {
            all.push(parent);
        }
        all
    }

    /// The innermost object within this one at `point`, by the toolkit's own hit test.
    pub(super) async fn at(&self, point: Point) -> Self {
        let mut object = self.clone();
        for _ in 0..MAX_DEPTH {
            match object.child_at(point).await {
                Ok(inner) if inner.path != object.path => object = inner,
                _ => break,
            }
        }
        object
    }

    /// The answer to one hit test, which may have further objects within it.
    pub(super) async fn child_at(&self, point: Point) -> Result<Self> {
        self.follow(
            self.call(COMPONENT, "GetAccessibleAtPoint", &(point.x, point.y, ON_SCREEN)).await?,
        )
    }

    /// The object at `address`, unless the address is null or belongs to another process.
    pub(super) fn follow(&self, (name, path): Address) -> Result<Self> {
        let is_own = name == self.app.name && path.as_str() != NULL_PATH;
        is_own.then(|| Self::new(self.app, path.to_string())).ok_or(Error::Gone)
    }

    pub(super) async fn call<T: DeserializeOwned + Type>(
        &self,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<T> {
        self.app.call(&self.path, interface, method, arguments).await
    }

    pub(super) async fn property<T: TryFrom<OwnedValue>>(
        &self,
        interface: &str,
        name: &str,
    ) -> Result<T> {
        self.app.property(&self.path, interface, name).await
    }

    pub(super) async fn role(&self) -> Result<Role> {
        Ok(Role::try_from(self.call::<u32>(ACCESSIBLE, "GetRole", &()).await?)
            .unwrap_or(Role::Unknown))
    }

    pub(super) async fn states(&self) -> Result<StateSet> {
        // A newer toolkit may set states that have no name here yet.
        const KNOWN: u64 = ((State::ReadOnly as u64) << 1) - 1;
        let words: Vec<u32> = self.call(ACCESSIBLE, "GetState", &()).await?;
        let bits = words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        let states = StateSet::from_bits(bits & KNOWN).unwrap_or_default();
        if states.contains(State::Defunct) { Err(Error::Gone) } else { Ok(states) }
    }

    /// A text property of the object itself, trimmed; empty where it has none.
    pub(super) async fn label(&self, name: &str) -> String {
        let text = self.property::<String>(ACCESSIBLE, name).await.unwrap_or_default();
        text.replace(EMBEDDED, "").trim().into()
    }

    pub(super) async fn name(&self) -> String {
        self.label("Name").await
    }

    pub(super) async fn parent(&self) -> Result<Self> {
        self.follow(self.property(ACCESSIBLE, "Parent").await?)
    }

    pub(super) async fn parent_role(&self) -> Result<Role> {
        self.parent().await?.role().await
    }

    pub(super) async fn index_in_parent(&self) -> Result<i32> {
        self.call(ACCESSIBLE, "GetIndexInParent", &()).await
    }

    pub(super) async fn child_count(&self) -> usize {
        self.property::<i32>(ACCESSIBLE, "ChildCount")
            .await
            .map_or(0, |count| count.max(0) as usize)
    }

    pub(super) async fn children(&self) -> Result<Vec<Self>> {
        let addresses: Vec<Address> = self.call(ACCESSIBLE, "GetChildren", &()).await?;
        Ok(addresses.into_iter().filter_map(|address| self.follow(address).ok()).collect())
    }

    pub(super) async fn child(&self, index: i32) -> Result<Self> {
        self.follow(self.call(ACCESSIBLE, "GetChildAtIndex", &index).await?)
    }

    /// The object that the placeholder number `index` in this one's text stands for.
    pub(super) async fn embedded(&self, index: i32) -> Result<Self> {
        let link = self.follow(self.call(HYPERTEXT, "GetLink", &index).await?)?;
        self.follow(link.call(HYPERLINK, "GetObject", &0).await?)
    }

    /// How many rows and columns this table has.
    pub(super) async fn table_size(&self) -> Result<(i32, i32)> {
        tokio::try_join!(
            self.property::<i32>(TABLE, "NRows"),
            self.property::<i32>(TABLE, "NColumns")
        )
    }

    pub(super) async fn cell_at(&self, row: i32, column: i32) -> Result<Self> {
        self.follow(self.call(TABLE, "GetAccessibleAt", &(row, column)).await?)
    }

    pub(super) async fn header_of(&self, column: i32) -> Result<Self> {
        self.follow(self.call(TABLE, "GetColumnHeader", &column).await?)
    }

    /// The object's area in the toolkit's coordinates. See [`super::frames::Placement`].
    pub(super) async fn extents(&self) -> Result<Rect> {
        let (x, y, width, height) = self.call(COMPONENT, "GetExtents", &ON_SCREEN).await?;
        Ok(Rect { x, y, width, height })
    }

    pub(super) async fn text_length(&self) -> Result<i32> {
        self.property(TEXT, "CharacterCount").await
    }

    /// The text up to the character `end`; -1 stands for its length.
    pub(super) async fn text(&self, end: i32) -> Result<String> {
        Ok(self.call::<String>(TEXT, "GetText", &(0, end)).await?.replace(EMBEDDED, ""))
    }

    /// The whole text, with a placeholder for each embedded object.
    pub(super) async fn raw_text(&self) -> Result<String> {
        self.call(TEXT, "GetText", &(0, -1)).await
    }

    /// The name of an action, which is empty if the object has none at `index`.
    pub(super) async fn action_name(&self, index: i32) -> String {
        self.call(ACTION, "GetName", &index).await.unwrap_or_default()
    }

    pub(super) async fn attributes(&self) -> HashMap<String, String> {
        self.call(ACCESSIBLE, "GetAttributes", &()).await.unwrap_or_default()
    }

    pub(super) async fn attribute(&self, name: &str) -> Option<String> {
        self.attributes().await.remove(name)
    }

    /// The label that the app has tied to this object.
    pub(super) async fn labelled_by(&self) -> Option<Self> {
        const LABELLED_BY: u32 = 2;
        self.related(LABELLED_BY).await
    }

    /// The row above this one in a tree's hierarchy. For a top row, GTK gives the tree itself.
    pub(super) async fn node_parent(&self) -> Option<Self> {
        const NODE_CHILD_OF: u32 = 7;
        self.related(NODE_CHILD_OF).await
    }

    async fn related(&self, relation: u32) -> Option<Self> {
        let relations: Vec<(u32, Vec<Address>)> =
            self.call(ACCESSIBLE, "GetRelationSet", &()).await.ok()?;
        let (_, targets) = relations.into_iter().find(|(kind, _)| *kind == relation)?;
        self.follow(targets.into_iter().next()?).ok()
    }
}

/// Whether `extents` are a real place. A toolkit gives a hidden object a position near the least integer.
pub(super) fn is_placed(extents: Rect) -> bool {
    extents.x > i32::MIN / 2
}

/// Splits a handle into its path, and the row and column after it.
///
/// Qt and LibreOffice make a new object each time a cell is asked for, so a cell is identified by its position:
/// `path#3,1` in a sheet. Other tables get sorted and extended, so their handles end with the row's first text, as in
/// `path#3,1#Ann`. A different row in that position is then a different element.
pub(super) fn split_handle(handle: &str) -> (&str, Option<(i32, i32)>) {
    let mut parts = handle.split('#');
    let path = parts.next().unwrap_or_default();
    let position = parts.next().and_then(|position| position.split_once(','));
    (path, position.and_then(|(row, column)| row.parse().ok().zip(column.parse().ok())))
}
