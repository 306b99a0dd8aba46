//! The report as one page that loads nothing.

use super::document::{Block, Table};
use crate::Error;
use crate::draw::{Fonts, font_faces};
use stats::text::escape_markup as escape;

const STYLE: &str = include_str!("style.css");

pub fn render(title: &str, blocks: &[Block]) -> Result<String, Error> {
    let (mut contents, mut body) = (Vec::new(), String::new());
    for block in blocks {
        body += &match block {
            Block::Section(heading) => {
                let id = format!("part-{}", contents.len() + 1);
                contents.push(format!("<li><a href=\"#{id}\">{}</a></li>", escape(heading)));
                format!("<h2 id=\"{id}\">{}</h2>", escape(heading))
            }
            Block::Subsection(heading) => format!("<h3>{}</h3>", escape(heading)),
            Block::Finding(words) => format!("<p class=\"finding\">{}</p>", escape(words)),
            Block::Paragraph(words) => format!("<p>{}</p>", escape(words)),
            Block::List(items) => {
                let items = items.iter().map(|item| format!("<li>{}</li>", escape(item)));
                format!("<ul>{}</ul>", items.collect::<String>())
            }
            Block::Facts(facts) => {
                let facts = (facts.iter()).map(|(name, value)| {
                    format!("<dt>{}</dt><dd>{}</dd>", escape(name), escape(value))
                });
                format!("<dl>{}</dl>", facts.collect::<String>())
            }
            Block::Table(content) => table(content),
            // The style sheet shows whichever suits the screen.
            Block::Chart(chart) => format!(
                "<figure class=\"wide\">{}</figure><figure class=\"narrow\">{}</figure>",
                chart.figure.to_svg(Fonts::OfThePage)?,
                chart.figure.to_narrow_svg()?
            ),
        };
        body.push('\n');
    }
    let contents = if contents.len() > 1 {
        format!("<nav><ol>{}</ol></nav>", contents.concat())
    } else {
        String::new()
    };
    let title = escape(title);
    let fonts = font_faces(&format!("{title}{body}"));
    Ok(format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; font-src data:\">\n\
         <title>{title}</title>\n<style>\n{fonts}{STYLE}</style>\n</head>\n<body>\n<main>\n\
         <h1>{title}</h1>\n{contents}\n{body}</main>\n</body>\n</html>\n"
    ))
}

fn table(table: &Table) -> String {
    let row = |tag: &str, cells: &mut dyn Iterator<Item = &String>| {
        let cells = cells.zip(&table.columns).map(|(cell, column)| {
            let class = if column.is_number { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", escape(cell))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let head = row("th", &mut table.columns.iter().map(|column| &column.heading));
    let body: String = table.rows.iter().map(|cells| row("td", &mut cells.iter())).collect();
    format!(
        "<div class=\"scroll\"><table>\n<thead>{head}</thead><tbody>\n{body}</tbody></table></div>"
    )
}
