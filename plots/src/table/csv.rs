//! A table for a spreadsheet.

use stats::text;

use super::cell::Cell;
use super::columns::{Column, Table};

/// An interval has two columns of its own, and a figure that is unavailable is empty.
pub fn table(table: &Table) -> String {
    let headings = table.columns.iter().flat_map(|column| {
        let ends = if column.cells.iter().any(Cell::has_interval) { 3 } else { 1 };
        ["", " low", " high"][..ends].iter().map(|end| format!("{}{end}", column.csv_heading))
    });
    let rows = table.rows(fields).map(|row| row.concat());
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in [headings.collect()].into_iter().chain(rows) {
        writer.write_record(record).expect("the rows are of one length, and go to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("they go to memory")).into_owned()
}

fn fields(_: &Column, cell: &Cell) -> Vec<String> {
    if let Cell::Text(words) = cell {
        return vec![store::spreadsheet_text(&text::clean(words))];
    }
    let (figures, decimals) = cell.figures();
    let field = |figure: f64| text::decimal(figure, decimals).replace('−', "-");
    figures.into_iter().map(|figure| figure.map(field).unwrap_or_default()).collect()
}
