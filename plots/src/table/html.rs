//! Results as parts of a page.

use stats::text::escape_markup as escape;

use super::block::Block;
use super::columns::{Column, Table};

pub fn blocks(blocks: &[Block]) -> String {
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
        Block::Table(content) => table(content),
        Block::Warnings(all) => "<h3>Warnings</h3>".to_owned() + &list(&all.sentences()),
        Block::Violations(items) => "<h3>Violations</h3>".to_owned() + &list(items),
    });
    parts.map(|part| part + "\n").collect()
}

fn list(items: &[String]) -> String {
    let items = items.iter().map(|item| format!("<li>{}</li>", escape(item)));
    format!("<ul>{}</ul>", items.collect::<String>())
}

pub fn table(table: &Table) -> String {
    let cell = |tag: &str, column: &Column, words: String| {
        let class = if column.is_figure { " class=\"number\"" } else { "" };
        format!("<{tag}{class}>{}</{tag}>", escape(&words))
    };
    let head: String = table.columns.iter().map(|it| cell("th", it, it.full_heading())).collect();
    let rows = table.rows(|column, content| cell("td", column, content.in_words()));
    let body: String = rows.map(|row| format!("<tr>{}</tr>\n", row.concat())).collect();
    format!(
        "<div class=\"scroll\"><table>\n<thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>"
    )
}
