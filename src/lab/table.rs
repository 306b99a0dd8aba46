//! Terminal tables, in one style for every command.

use comfy_table::presets::NOTHING;
use comfy_table::{CellAlignment, Table};
use console::style;

/// A bold heading over `rows`, with no final newline. The `text_columns` hold words, and the others
/// hold numbers, which are set to the right.
pub fn render(headings: &[&str], text_columns: &[usize], rows: Vec<Vec<String>>) -> String {
    let mut table = Table::new();
    // A name must neither steer the terminal nor break its row.
    let printable = |row: Vec<String>| row.into_iter().map(|it| it.replace(char::is_control, " "));
    table.load_preset(NOTHING).set_header(headings);
    table.add_rows(rows.into_iter().map(printable));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        if !text_columns.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let text = table.trim_fmt();
    let (heading, body) = text.split_at(text.find('\n').unwrap_or(text.len()));
    format!("{}{body}", style(heading).bold())
}
