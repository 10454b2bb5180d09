//! The parts of a document that an element may stand for, and what each request does with them.

use std::ops::Range;

use deskhand_platform::{Content, Error, Handle, Node, Rect, States};
use deskhand_step::{CellReference, Name, Query, Role, Selector};
use deskhand_uno::Object;

use super::calc::{self, Cells};
use super::document::{Document, Kind, Module, body_handle, tree_handle};
use super::fact::fact;
use super::{Outcome, format, impress, refuse, shapes, text, writer};
use crate::stretch;
use crate::view::has_focus;

/// What the tree says of a document's window.
pub(super) struct Screen {
    /// The tree's own element for the document.
    pub shown: Node,
    /// The names and areas of the slides in the side panel.
    pub thumbnails: Vec<(String, Rect)>,
}

pub(super) enum Part {
    /// The whole document, or the current sheet.
    Body,
    Cells(Cells),
    /// An object, or the given characters of its text.
    Object(Kind, Object, Option<Range<usize>>),
}

/// Reads the element for a whole document. Also returns what a caller should know to work in it.
pub(super) fn read(
    document: &Document<'_>,
    screen: &Screen,
    content: Content,
) -> Outcome<(Node, &'static str)> {
    let shown = &screen.shown;
    let mut body = Node::new(body_handle(&shown.handle), shown.role, shown.name.clone());
    (body.bounds, body.states) = (shown.bounds, States::EXCERPT);
    body.states.set(States::FOCUSED, has_focus(shown));
    let guide = match document.module {
        Module::Calc => {
            calc::read(document, &mut body, content)?;
            if content > Content::Shown {
                calc::add_other_sheets(document, &mut body, content)?;
            }
            include_str!("../../../prompts/sheets.md")
        }
        Module::Writer => {
            writer::read(document, &mut body, content)?;
            writer::copy_places(shown, &mut body);
            include_str!("../../../prompts/documents.md")
        }
        Module::Impress => {
            impress::read(document, &mut body, content)?;
            impress::place_slides(&screen.thumbnails, &mut body);
            include_str!("../../../prompts/slides.md")
        }
    };
    body.children.insert(0, fact(&body.handle, "State", describe_saving(document)?));
    Ok((body, guide))
}

fn describe_saving(document: &Document<'_>) -> Outcome<String> {
    if document.model.call("isModified", [])?.bool()? {
        return Ok("has unsaved changes".into());
    }
    let saved = document.model.child("DocumentProperties")?.get("ModificationDate")?;
    Ok(match saved.ints::<8>()? {
        [.., 0, _] => "no unsaved changes".into(),
        [_, second, minute, hour, day, month, year, _] => {
            format!(
                "no unsaved changes, saved {year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"
            )
        }
    })
}

/// The target that names what is selected, if that is several cells or some text.
pub(super) fn selection(document: &Document<'_>) -> Option<Query> {
    let named = |role, name: &str| {
        Query::from(Selector {
            role: Some(role),
            name: Some(Name::literal(name)),
            ..Selector::default()
        })
    };
    let text = match document.module {
        Module::Calc => {
            let ranges = Cells::selected(document).ok()??.ranges;
            let range = CellReference { sheet: None, ranges };
            return range.single().is_none().then(|| named(Role::Cell, &range.to_string()));
        }
        Module::Writer => document.controller.child("ViewCursor").ok()?,
        Module::Impress => shapes::edited_text(document)?,
    };
    let text = text::string_of(&text).ok().filter(|text| !text.is_empty())?;
    Some(named(Role::Text, &text))
}

impl Document<'_> {
    pub(super) fn part(&self, handle: &Handle) -> Outcome<Part> {
        if tree_handle(handle).is_some() {
            return Ok(Part::Body);
        }
        let (holder, characters) = stretch::split_handle(handle);
        Ok(match self.recall(&holder)? {
            (Kind::Sheet, sheet, ranges) => Part::Cells(Cells::of(sheet, ranges)?),
            (kind, object, _) => Part::Object(kind, object, characters),
        })
    }
}

/// Selects shapes, after going to the slide that they are on.
fn select_shapes(document: &Document<'_>, all: &[&Object]) -> Outcome<()> {
    if document.module == Module::Impress {
        let outwards =
            std::iter::successors(Some(all[0].clone()), |inner| inner.child("Parent").ok());
        outwards.skip(1).last().map_or(Ok(()), |slide| impress::go_to(document, &slide))?;
    }
    shapes::select(document, all)
}

impl Part {
    /// Fails if this is a stretch of text that no longer reads as `name`.
    pub(super) fn check_text(&self, name: &str) -> Outcome<()> {
        let Self::Object(_, holder, Some(characters)) = self else { return Ok(()) };
        let now = text::string_of(holder)?;
        let is_same = now.chars().take(characters.end).skip(characters.start).eq(name.chars());
        if is_same { Ok(()) } else { Err(Error::Gone.into()) }
    }

    /// Completes `node`, which stands for this part, with all that the part holds.
    pub(super) fn read_whole(
        &self,
        document: &Document<'_>,
        mut node: Node,
        content: Content,
    ) -> Outcome<Node> {
        match (self, document.module) {
            (Self::Body, Module::Calc) => calc::read(document, &mut node, content)?,
            (Self::Body, Module::Writer) => writer::read(document, &mut node, content)?,
            (Self::Body, Module::Impress) => impress::read(document, &mut node, content)?,
            (Self::Cells(cells), _) => cells.read(document, &mut node, content)?,
            (Self::Object(_, _, Some(_)), _) => {}
            (Self::Object(Kind::Slide, slide, _), _) => {
                impress::read_slide(document, slide, &mut node, content)?
            }
            (Self::Object(Kind::Table, table, _), _) => {
                node.children = writer::read_cells(document, table, content)?
            }
            (Self::Object(Kind::Shape, shape, _), _) => {
                let whole = shapes::read(document, shape.clone(), Content::Detailed)?;
                (node.note, node.children) = (whole.note, whole.children);
            }
            (Self::Object(_, holder, _), _) => node.note = Some(format::of_runs(holder)?),
        }
        Ok(node)
    }

    pub(super) fn select(&self, document: &Document<'_>) -> Outcome<()> {
        match self {
            Self::Body if document.module == Module::Writer => writer::select_all(document)?,
            Self::Body => document.dispatch(".uno:SelectAll", Vec::new())?,
            Self::Cells(cells) => cells.select(document)?,
            Self::Object(Kind::Slide, slide, _) => impress::go_to(document, slide)?,
            Self::Object(Kind::Shape, _, Some(_)) => {
                return refuse("here, words in a shape can be `set` but not selected");
            }
            Self::Object(Kind::Shape, shape, None) => select_shapes(document, &[shape])?,
            Self::Object(Kind::SlideText, ..) => return Err(Error::Unsupported.into()),
            Self::Object(Kind::Table, table, _) => writer::select_table(document, table)?,
            Self::Object(..) => return self.select_through(document, self),
        }
        document.take_keyboard()
    }

    pub(super) fn select_through(&self, document: &Document<'_>, last: &Self) -> Outcome<()> {
        match (self, last) {
            (Self::Cells(first), Self::Cells(last)) => first.through(last)?.select(document)?,
            (Self::Object(Kind::Shape, first, None), Self::Object(Kind::Shape, last, None)) => {
                select_shapes(document, &[first, last])?
            }
            (Self::Object(Kind::Text, first, None), Self::Object(Kind::Text, last, None))
                if first.id() != last.id() && first.get("CellName").is_ok() =>
            {
                writer::select_cells(document, first, last)?
            }
            (Self::Object(Kind::Text, first, from), Self::Object(Kind::Text, last, to)) => {
                let first = text::range_in(document, first, from.clone())?;
                writer::select(document, &first, &text::range_in(document, last, to.clone())?)?
            }
            _ => return refuse("a selection cannot run from the one to the other"),
        }
        document.take_keyboard()
    }

    pub(super) fn put_caret_last(&self, document: &Document<'_>) -> Outcome<()> {
        let Self::Object(Kind::Text, holder, _) = self else {
            return Err(Error::Unsupported.into());
        };
        let end = holder.child("End")?;
        writer::select(document, &end, &end)?;
        document.take_keyboard()
    }

    pub(super) fn set_text(&self, document: &Document<'_>, value: &str) -> Outcome<()> {
        match self {
            Self::Cells(cells) => calc::enter(document, cells, value),
            Self::Object(
                kind @ (Kind::Text | Kind::Shape | Kind::SlideText),
                holder,
                characters,
            ) => {
                if *kind == Kind::Shape {
                    select_shapes(document, &[holder])?;
                }
                document.change(|| text::replace(document, holder, characters.clone(), value))
            }
            _ => Err(Error::Unsupported.into()),
        }
    }
}
