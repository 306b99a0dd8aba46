//! The report as one page that loads nothing.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use sha2::{Digest, Sha256};
use stats::text::{self, escape_markup as escape};

use super::games::Album;
use crate::board;
use crate::draw::{Colour, Size, Theme, font_faces};
use crate::error::Error;
use crate::outline::Section;
use crate::table::{Block, Link, html};

const STYLE: &str = include_str!("page/style.css");
const VIEWER_STYLE: &str = include_str!("page/viewer.css");
const VIEWER: &str = include_str!("page/viewer.html");
/// One module, in which each file uses only those before it.
const SCRIPT: &str = concat!(
    include_str!("page/games.js"),
    include_str!("page/drawing.js"),
    include_str!("page/commentary.js"),
    include_str!("page/viewer.js"),
    include_str!("page/routes.js"),
);

/// Adds the page to `page`. There is an entry in `albums` for each of the `sections`.
pub fn render(
    page: &mut String,
    title: &str,
    preface: &[Block],
    sections: &[Section],
    albums: &[Option<Album>],
) -> Result<(), Error> {
    let title = escape(title);
    let mut body = format!("<h1>{title}</h1>\n{}", findings(sections));
    body += &html::blocks(preface, &|_| None);
    for ((section, album), number) in sections.iter().zip(albums).zip(1..) {
        body += &format!("<h2 id=\"part-{number}\">{}</h2>\n", escape(&section.part.heading));
        add_section(&mut body, section, album.as_ref())?;
    }

    let albums = Vec::from_iter(albums.iter().flatten().filter(|album| !album.is_empty()));
    // Were a name ever to become markup, the browser would still run no script but this one.
    let script = BASE64_STANDARD.encode(Sha256::digest(SCRIPT));
    *page += &format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
         style-src 'unsafe-inline'; font-src data:; img-src data:; script-src 'sha256-{script}'\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n\
         <style>\n{}{STYLE}{}{VIEWER_STYLE}</style>\n</head>\n<body>\n<main>\n",
        font_faces(&body),
        dark_charts(),
    );
    page.extend([&body, "</main>\n"]);
    if !albums.is_empty() {
        let pieces =
            board::pieces().map(|(letter, svg)| format!("<g id=\"piece-{letter}\">{svg}</g>"));
        let art = format!("<defs>{}</defs>{}", pieces.collect::<String>(), board::squares());
        *page += &VIEWER.replace("<!-- art -->", &art);
        albums.iter().for_each(|album| album.add_data(page));
        page.extend(["<script type=\"module\">", SCRIPT, "</script>\n"]);
    }
    *page += "</body>\n</html>\n";
    Ok(())
}

/// A lone run's finding comes first anyway.
fn findings(sections: &[Section]) -> String {
    if sections.len() < 2 {
        return String::new();
    }
    let items = sections.iter().zip(1..).map(|(Section { part, .. }, number)| {
        let warnings = match part.finding.warnings.iter().count() {
            0 => String::new(),
            count => format!(" <small>With {}.</small>", text::count(count, "warning")),
        };
        let [heading, finding] = [&part.heading, &part.finding.headline].map(|it| escape(it));
        format!("<li><a href=\"#part-{number}\">{heading}</a>{finding}.{warnings}</li>\n")
    });
    format!("<nav aria-label=\"Findings\"><ol>\n{}</ol></nav>\n", items.collect::<String>())
}

fn add_section(body: &mut String, section: &Section, album: Option<&Album>) -> Result<(), Error> {
    let (part, places) = (&section.part, |link: &Link| album?.place_of(link));
    *body += &html::blocks(&[Block::Answer(format!("{}.", part.finding.headline))], &places);
    body.extend(album.map(Album::invitation));
    for chart in &part.charts {
        // The style sheet shows whichever suits the screen.
        for (class, size) in [("wide", Size::USUAL), ("narrow", Size::NARROWEST)] {
            let svg = chart.figure.to_inline_svg(size)?;
            *body += &format!("<figure class=\"{class}\">{svg}</figure>\n");
        }
    }
    *body += &html::blocks(&part.blocks, &places);
    album.iter().for_each(|album| album.add_plain_games(body));
    Ok(())
}

/// Each chart is in the page once, in the light theme. A style outranks its colours' attributes.
fn dark_charts() -> String {
    use Colour::{Blue, Faint, Grid, Ground, Ink, Muted};
    let rules = [Blue, Ink, Muted, Faint, Grid, Ground].map(|colour| {
        let [light, dark] = [Theme::Light, Theme::Dark].map(|theme| theme.hex(colour));
        ["fill", "stroke"]
            .map(|it| format!("figure [{it}=\"{light}\"] {{ {it}: {dark}; }}\n"))
            .concat()
    });
    format!("@media screen and (prefers-color-scheme: dark) {{\n{}}}\n", rules.concat())
}
