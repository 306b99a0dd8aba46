//! The report as one page that loads nothing.

use stats::text::escape_markup as escape;

use crate::draw::{Size, font_faces};
use crate::error::Error;
use crate::outline::Section;
use crate::table::{Block, html};

const STYLE: &str = include_str!("style.css");

pub fn render(title: &str, preface: &[Block], sections: &[Section]) -> Result<String, Error> {
    let (mut contents, mut body) = (String::new(), html::blocks(preface, &|_| None));
    for (Section { part, .. }, number) in sections.iter().zip(1..) {
        let heading = escape(&part.heading);
        contents += &format!("<li><a href=\"#part-{number}\">{heading}</a></li>");
        body += &format!("<h2 id=\"part-{number}\">{heading}</h2>\n");
        body += &html::blocks(&[Block::Answer(format!("{}.", part.finding.headline))], &|_| None);
        for chart in &part.charts {
            // The style sheet shows whichever suits the screen.
            for (class, size) in [("wide", Size::USUAL), ("narrow", Size::NARROWEST)] {
                let svg = chart.figure.to_inline_svg(size)?;
                body += &format!("<figure class=\"{class}\">{svg}</figure>\n");
            }
        }
        body += &html::blocks(&part.blocks, &|_| None);
    }
    let contents =
        if sections.len() > 1 { format!("<nav><ol>{contents}</ol></nav>") } else { String::new() };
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
