//! Measures how far a list's rows are drawn from where its app says that they are.

use deskhand_platform::{Node, Rect};
use deskhand_step::Role;
use deskhand_vision::Label;

use crate::lookalike::looks_like;
use crate::view::descendants;

/// The median distance from a cell of `list` down to its text, among the `labels` that were read in `area`. Only a text
/// that shows once counts.
pub(super) fn of_rows(list: &Node, labels: &[Label], area: Rect) -> Option<i32> {
    let distance = |cell: &Node| {
        let mut same = labels.iter().filter(|label| looks_like(&label.text, &cell.name));
        let label = same.next().filter(|_| same.next().is_none())?;
        Some(area.y + label.bounds.centre().y - cell.bounds?.centre().y)
    };
    let cells = descendants(list).filter(|node| node.role == Role::Cell && !node.name.is_empty());
    let mut distances: Vec<_> = cells.filter_map(distance).collect();
    distances.sort_unstable();
    distances.get(distances.len() / 2).copied()
}

#[cfg(test)]
mod tests {
    use deskhand_platform::Handle;

    use super::*;

    #[test]
    fn a_header_that_the_app_leaves_out_is_measured() {
        let line = |y| Rect { x: 0, y, width: 80, height: 18 };
        let cell = |name: &str, y| Node {
            bounds: Some(line(y)),
            ..Node::new(Handle(name.into()), Role::Cell, name.into())
        };
        let mut list = Node::new(Handle("list".into()), Role::Table, String::new());
        list.children = vec![cell("PNG", 100), cell("PNG", 118), cell("b.png", 118)];
        let labels = [("Name", 4), ("PNG", 28), ("PNG", 46), ("b.png", 46)]
            .map(|(text, y)| Label::new(text, line(y)));
        assert_eq!(of_rows(&list, &labels, line(100)), Some(28));
        assert_eq!(of_rows(&list, &labels[..3], line(100)), None);
    }
}
