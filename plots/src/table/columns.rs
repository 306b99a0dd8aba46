//! A table, built a column at a time.

use super::cell::Cell;
use super::link::Link;

/// Named columns of equal length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(super) columns: Vec<Column>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub heading: String,
    /// The heading for a spreadsheet, whose cells carry no unit.
    pub csv_heading: String,
    pub cells: Vec<Cell>,
    /// Whether it is set to the right.
    pub is_figure: bool,
    /// Where each cell leads; empty if none does.
    pub links: Vec<Link>,
    pub worth: Worth,
}

/// What becomes of a column when a table is too wide for a paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worth {
    /// All such go before any words are wrapped.
    Minor,
    /// It goes if wrapping them is not enough, the rightmost first.
    Usual,
    /// It stays.
    Key,
}

/// A table in the making, with a row for each of its items.
pub struct Rows<T> {
    items: Vec<T>,
    table: Table,
}

impl Table {
    /// Begins a table with a row for each of `items`.
    pub fn of<T>(items: impl IntoIterator<Item = T>) -> Rows<T> {
        Rows { items: items.into_iter().collect(), table: Self::default() }
    }

    /// The rows of several named tables, after a column of those names. A column that one of them
    /// lacks is left out.
    pub(crate) fn stacked(tables: &[(&str, Self)]) -> Self {
        let names = tables.iter().flat_map(|(name, table)| vec![*name; table.len()]);
        let mut stacked = Self::of(names).column("Run", |name| *name).done();
        for column in tables.iter().take(1).flat_map(|(_, first)| &first.columns) {
            let parts = tables.iter().map(|(_, table)| {
                let same = table.columns.iter().find(|it| it.heading == column.heading);
                same.map(|it| it.cells.clone())
            });
            let parts = parts.collect::<Option<Vec<_>>>();
            // The names now tell the rows apart.
            let worth = if column.is_figure { column.worth } else { Worth::Minor };
            stacked.columns.extend(parts.map(|it| Column {
                cells: it.concat(),
                worth,
                ..column.clone()
            }));
        }
        stacked
    }

    /// The number of rows.
    pub(crate) fn len(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// Each row, with every cell as `write` gives it.
    pub(super) fn rows<T>(
        &self,
        write: impl Fn(&Column, &Cell) -> T,
    ) -> impl Iterator<Item = Vec<T>> {
        (0..self.len())
            .map(move |row| self.columns.iter().map(|it| write(it, &it.cells[row])).collect())
    }
}

impl Column {
    /// For a format that writes an interval in brackets.
    pub fn full_heading(&self) -> String {
        let has_interval = self.cells.iter().any(Cell::has_interval);
        format!("{}{}", self.heading, if has_interval { " (95%)" } else { "" })
    }
}

impl<T> Rows<T> {
    /// Adds a column, with the `cell` of each item.
    pub fn column<C: Into<Cell>>(mut self, heading: &str, cell: impl Fn(&T) -> C) -> Self {
        let cells: Vec<Cell> = self.items.iter().map(|item| cell(item).into()).collect();
        let is_figure = !cells.iter().all(|cell| matches!(cell, Cell::Text(_)));
        let worth = if self.table.columns.is_empty() { Worth::Key } else { Worth::Usual };
        let (heading, csv_heading) = (heading.to_owned(), heading.to_owned());
        self.table.columns.push(Column {
            heading,
            csv_heading,
            cells,
            is_figure,
            worth,
            links: Vec::new(),
        });
        self
    }

    fn amend(mut self, change: impl FnOnce(&mut Column)) -> Self {
        change(self.table.columns.last_mut().expect("a column comes first"));
        self
    }

    /// Gives the last column another heading in CSV.
    pub(crate) fn in_csv(self, heading: &str) -> Self {
        self.amend(|column| column.csv_heading = heading.to_owned())
    }

    /// Sets the last column's words to the right, as figures are.
    pub(crate) fn set_right(self) -> Self {
        self.amend(|column| column.is_figure = true)
    }

    /// Makes each cell of the last column a link, in a page that has the games.
    pub(crate) fn linking(self, link: impl Fn(&T) -> Link) -> Self {
        let links = self.items.iter().map(link).collect();
        self.amend(|column| column.links = links)
    }

    /// Makes the last column the first to go from a narrow table.
    pub(crate) fn minor(self) -> Self {
        self.amend(|column| column.worth = Worth::Minor)
    }

    /// Keeps the last column in a narrow table, as the first always is.
    pub(crate) fn key(self) -> Self {
        self.amend(|column| column.worth = Worth::Key)
    }

    /// The table.
    pub fn done(self) -> Table {
        self.table
    }
}
