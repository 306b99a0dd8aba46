//! Results for a terminal. No name can steer it, or break its row.

use comfy_table::CellAlignment;
use comfy_table::presets::NOTHING;
use console::style;
use stats::text::clean;

use super::block::Block;
use super::columns::Table;

const NAME_WIDTH: usize = 11;

/// Each line ends in a newline. Tables, code and headings are set apart by empty lines.
pub fn blocks(blocks: &[Block]) -> String {
    let (mut text, mut previous) = (String::new(), None);
    for block in blocks.iter().filter(|block| !block.is_empty()) {
        let is_apart = match (previous, block) {
            (None | Some(&Block::Heading(_)), _) => false,
            (Some(Block::Table(_) | Block::Code(_) | Block::Sketch(_)), _)
            | (_, Block::Sketch(_)) => true,
            _ => matches!(block, Block::Heading(_) | Block::Table(_) | Block::Answer(_)),
        };
        text += if is_apart { "\n" } else { "" };
        text.extend(lines(block).into_iter().map(|line| line + "\n"));
        previous = Some(block);
    }
    text
}

fn lines(block: &Block) -> Vec<String> {
    let each = |lead: &str, items: &[String]| -> Vec<String> {
        items.iter().map(|item| format!("{lead}{}", clean(item))).collect()
    };
    match block {
        Block::Heading(words) => vec![clean(words) + ":"],
        Block::Answer(words) => vec![style(clean(words)).bold().to_string()],
        Block::Paragraph(words) => vec![clean(words)],
        Block::List(items) => each("  ", items),
        Block::Code(items) => each("", items),
        Block::Facts(facts) => (facts.iter())
            .map(|(name, value)| format!("{:NAME_WIDTH$} {}", clean(name), clean(value)))
            .collect(),
        Block::Table(content) => vec![table(content)],
        Block::Warnings(all) => each(&style("warning: ").yellow().to_string(), &all.sentences()),
        Block::Violations(items) => {
            items.iter().map(|(name, deed)| clean(&format!("VIOLATION {name} {deed}"))).collect()
        }
        Block::Sketch(lines) => lines.iter().map(|it| it.replace(char::is_control, " ")).collect(),
    }
}

/// A bold heading over the rows, with no final newline.
pub fn table(table: &Table) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_preset(NOTHING).set_header(table.columns.iter().map(|it| clean(&it.heading)));
    grid.add_rows(table.rows(|_, cell| cell.in_brief().replace('−', "-")));
    for (index, (place, column)) in grid.column_iter_mut().zip(&table.columns).enumerate() {
        place.set_padding((if index == 0 { 0 } else { 2 }, 0));
        if column.is_figure {
            place.set_cell_alignment(CellAlignment::Right);
        }
    }
    let text = grid.trim_fmt();
    let (heading, body) = text.split_at(text.find('\n').unwrap_or(text.len()));
    format!("{}{body}", style(heading).bold())
}
