//! Results as parts of a page.

use stats::text::escape_markup as escape;

use super::block::Block;
use super::columns::{Column, Table};
use super::link::Link;

/// Gives a link's place in the page, if the page has those games.
pub type Places<'a> = &'a dyn Fn(&Link) -> Option<String>;

pub fn blocks(blocks: &[Block], places: Places) -> String {
    let parts = blocks.iter().filter(|block| !block.is_empty()).map(|block| match block {
        Block::Heading(words) => format!("<h3>{}</h3>", escape(words)),
        Block::Answer(words) => format!("<p class=\"finding\">{}</p>", escape(words)),
        Block::Paragraph(words) => format!("<p>{}</p>", escape(words)),
        Block::List(items) => list(items),
        Block::Code(lines) => {
            format!("<pre>{}</pre>", Vec::from_iter(lines.iter().map(|it| escape(it))).join("\n"))
        }
        Block::Facts(facts) => {
            let facts = (facts.iter()).map(|(name, value)| {
                format!("<dt>{}</dt><dd>{}</dd>", escape(name), escape(value))
            });
            format!("<dl>{}</dl>", facts.collect::<String>())
        }
        Block::Table(content) => table(content, places),
        Block::Warnings(all) => "<h3>Warnings</h3>".to_owned() + &list(&all.sentences()),
        Block::Violations(items) => {
            let items = items.iter().map(|(name, deed)| {
                let place = places(&Link::Faults(name.clone()));
                format!("<li>{}</li>", linked(&format!("{name} {deed}"), place))
            });
            format!("<h3>Violations</h3><ul>{}</ul>", items.collect::<String>())
        }
        Block::Sketch(_) => String::new(),
    });
    parts.map(|part| part + "\n").collect()
}

fn list(items: &[String]) -> String {
    let items = items.iter().map(|item| format!("<li>{}</li>", escape(item)));
    format!("<ul>{}</ul>", items.collect::<String>())
}

fn linked(words: &str, place: Option<String>) -> String {
    let words = escape(words);
    place.map_or(words.clone(), |place| format!("<a href=\"#{}\">{words}</a>", escape(&place)))
}

pub fn table(table: &Table, places: Places) -> String {
    let cell = |tag: &str, column: &Column, words: String, link: Option<&Link>| {
        let class = if column.is_figure { " class=\"number\"" } else { "" };
        format!("<{tag}{class}>{}</{tag}>", linked(&words, link.and_then(places)))
    };
    let head: String =
        table.columns.iter().map(|it| cell("th", it, it.full_heading(), None)).collect();
    let row = |at: usize| {
        let cells = table.columns.iter();
        let cells = cells.map(|it| cell("td", it, it.cells[at].in_words(), it.links.get(at)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let body: String = (0..table.len()).map(row).collect();
    format!(
        "<div class=\"scroll\"><table>\n<thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>"
    )
}
