//! The report as GitHub-flavoured Markdown.

use crate::outline::Section;
use crate::table::Block;
use crate::table::markdown::{blocks, escape};

/// Charts are linked as SVG files in `chart_folder`.
pub fn render(title: &str, preface: &[Block], sections: &[Section], chart_folder: &str) -> String {
    let mut text = format!("# {}\n", escape(title));
    if sections.len() > 1 {
        let finding =
            |it: &Section| (it.part.heading.clone(), format!("{}.", it.part.finding.headline));
        text += &blocks(&[Block::Facts(sections.iter().map(finding).collect())]);
    }
    text += &blocks(preface);
    for Section { part, unique_stems, .. } in sections {
        text += &format!("\n## {}\n", escape(&part.heading));
        text += &blocks(&[Block::Answer(format!("{}.", part.finding.headline))]);
        for (chart, stem) in part.charts.iter().zip(unique_stems) {
            text += &format!("\n![{}]({chart_folder}/{stem}.svg)\n", escape(&chart.figure.title));
        }
        text += &blocks(&part.blocks);
    }
    text
}
