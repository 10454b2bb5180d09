//! Converts a page's HTML to Markdown, with its main content first.

use std::collections::HashMap;

use deskhand_toolbox::one_line;
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, HrStyle, NestingDepthLimit, Options};
use htmd::{Element, HtmlToMarkdown, HtmlToMarkdownBuilder};
use url::Url;

/// The deepest nesting that is converted, which is also the limit in Chromium.
const MAX_DEPTH: usize = 512;
/// The stack that a conversion to [`MAX_DEPTH`] needs, with room to spare.
pub(super) const STACK_BYTES: usize = 32 << 20;
/// The parser's time grows with the square of the number of open elements.
const MAX_UNCLOSED_TAGS: usize = 10_000;
/// The elements that need no end tag.
const SELF_ENDING: &str =
    "area br col dd dt hr img input li link meta option p path source td th tr use wbr";
const UNSHOWN: [&str; 7] = ["head", "script", "style", "noscript", "template", "svg", "iframe"];

/// Converts the page at `url`. Returns `None` if it is nested too deeply.
pub(super) fn convert(html: &str, url: &Url) -> Option<String> {
    if unclosed_tags(html) > MAX_UNCLOSED_TAGS {
        return None;
    }
    let tree = HtmlToMarkdown::new().html_to_tree(html).ok()?;
    let page = tree.root();
    let first = |tag| page.find(|node| node.tag_name() == Some(tag));
    let base = first("base").and_then(|base| url.join(&base.attr("href")?).ok());
    let converter = || converter(base.clone().unwrap_or_else(|| url.clone()));
    let body = match page.find(is_main) {
        Some(main) => {
            let rest = converter()
                .add_handler(Vec::from_iter(main.tag_name()), all_but_main)
                .build()
                .convert(&page)
                .ok()?;
            let parts = [converter().build().convert(&main).ok()?, rest];
            let parts: Vec<_> =
                parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect();
            parts.join("\n\n---\n\n")
        }
        None => converter().build().convert(&page).ok()?,
    };
    let title = first("head").and_then(|head| head.find(|node| node.tag_name() == Some("title")));
    let title = title
        .and_then(|title| Some(format!("Title: {}\n\n", one_line(&title.first_child()?.text()?))));
    let body = match body.trim() {
        "" => "[The page has no text. It may need a browser to run its scripts.]",
        body => body,
    };
    Some(title.unwrap_or_default() + body)
}

/// Estimates the most elements that are open at once, without parsing the page.
fn unclosed_tags(html: &str) -> usize {
    let (mut open, mut total, mut most) = (HashMap::<String, usize>::new(), 0, 0);
    for tag in html.split('<').skip(1) {
        let (is_end, tag) = tag.strip_prefix('/').map_or((false, tag), |rest| (true, rest));
        let name = tag.split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default();
        if !name.starts_with(|first: char| first.is_ascii_alphabetic())
            || SELF_ENDING.split(' ').any(|known| name.eq_ignore_ascii_case(known))
        {
            continue;
        }
        let count = open.entry(name.to_ascii_lowercase()).or_default();
        match is_end {
            false => (*count, total) = (*count + 1, total + 1),
            true if *count > 0 => (*count, total) = (*count - 1, total - 1),
            true => {}
        }
        most = most.max(total);
    }
    most
}

fn converter(base: Url) -> HtmlToMarkdownBuilder {
    let options = Options {
        hr_style: HrStyle::Dashes,
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(MAX_DEPTH),
        ..Options::default()
    };
    HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(UNSHOWN.into())
        .add_handler(vec!["a"], move |handlers: &dyn Handlers, element: &Element| {
            link(handlers, element, &base)
        })
        .add_handler(vec!["img"], picture)
        .add_handler(vec!["table"], table)
}

fn is_main(node: &Node<'_>) -> bool {
    node.tag_name() == Some("main") || node.attr("role").is_some_and(|role| &*role == "main")
}

/// Leaves out the first element that is marked as the page's main content.
fn all_but_main(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let page = || std::iter::successors(element.node.parent(), Node::parent).last();
    match is_main(element.node) && page()?.find(is_main).as_ref() == Some(element.node) {
        true => None,
        false => handlers.fallback(element),
    }
}

/// A link gets a whole address, which can be fetched. One within the page is only its text.
fn link(handlers: &dyn Handlers, element: &Element, base: &Url) -> Option<HandlerResult> {
    let content = handlers.walk_children_content(element.node, element.context);
    let target = element.node.attr("href").filter(|href| !href.starts_with('#'));
    let target = target.and_then(|href| base.join(&href).ok());
    let target = target.filter(|url| ["http", "https", "mailto"].contains(&url.scheme()));
    let text = one_line(&content);
    Some(match target {
        // These mark the link to a heading itself.
        _ if ["¶", "§", "#", "\\#"].contains(&text.as_str()) => return None,
        Some(url) if !text.is_empty() && !element.context.literal => {
            let space = |is_there| if is_there { " " } else { "" };
            let before = space(content.starts_with(char::is_whitespace));
            let after = space(content.ends_with(char::is_whitespace));
            format!("{before}[{text}]({url}){after}").into()
        }
        _ => content.into(),
    })
}

/// A picture is only its description, since `fetch` cannot show it.
fn picture(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let description = one_line(&element.node.attr("alt")?);
    (!description.is_empty()).then(|| format!("![{description}]").into())
}

/// A table of data keeps its rows, also when it has no heading. One that lays out the page is only its content.
fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let is_block = |node: &Node<'_>| {
        node != element.node
            && matches!(node.tag_name(), Some("table" | "pre" | "h1" | "h2" | "h3"))
    };
    if element.node.find(is_block).is_some() {
        return Some(
            format!("\n\n{}\n\n", handlers.walk_children_content(element.node, element.context))
                .into(),
        );
    }
    let text = |node: &Node<'_>| one_line(&handlers.walk_children_content(node, element.context));
    let (mut caption, mut rows) = (String::new(), Vec::<Vec<String>>::new());
    for part in element.node.children().iter() {
        if part.tag_name() == Some("caption") {
            caption = text(&part) + "\n\n";
        }
        for row in part.children().iter().filter(|row| row.tag_name() == Some("tr")) {
            let cells = row.children();
            let cells = cells.iter().filter(|cell| matches!(cell.tag_name(), Some("td" | "th")));
            rows.push(cells.map(|cell| text(&cell).replace('|', "\\|")).collect());
        }
    }
    let columns = rows.iter().map(Vec::len).max()?;
    rows.insert(1, vec!["-".into(); columns]);
    let lines: String = rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    Some(format!("\n\n{caption}{lines}\n").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(html: &str) -> Option<String> {
        let (html, url) = (html.to_owned(), "https://docs.example/guide/start".parse().unwrap());
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn(move || convert(&html, &url)).unwrap().join().unwrap()
    }

    #[test]
    fn the_main_content_comes_first_with_whole_links_tables_and_code() {
        let page = "<title> The\nguide </title><style>p {}</style><nav><a href=/>Home</a></nav>\
            <main><h1>Start<a href=#start>¶</a></h1><p>See <a href=next>the <b>next</b></a> page.<script>x()</script>\
            <img src='data:image/png;base64,AAAA' alt=Chart><table><tr><td>名称<td>a|b<tr><td>1<td><p>2</table>\
            <pre><code class=language-rust>let <a href=x>x</a> = 1 &lt; 2;\n  y</code></pre></main>";
        let markdown = "Title: The guide\n\n# Start\n\nSee [the **next**](https://docs.example/guide/next) page.![Chart]\n\n\
            | 名称 | a\\|b |\n| - | - |\n| 1 | 2 |\n\n```rust\nlet x = 1 < 2;\n  y\n```\n\n---\n\n[Home](https://docs.example/)";
        assert_eq!(converted(page).unwrap(), markdown);
        assert_eq!(converted("<div>a<div role=main>b</div></div>").unwrap(), "b\n\n---\n\na");
        assert!(converted("<div id=app></div>").unwrap().contains("no text"));
    }

    #[test]
    fn nesting_has_a_limit() {
        assert!(converted(&("<ul><li>".repeat(250) + "deep")).unwrap().ends_with("deep"));
        assert_eq!(converted(&"<div>".repeat(600)), None);
        assert_eq!(converted(&"<div></x>".repeat(100_000)), None);
    }
}
