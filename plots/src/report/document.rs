//! A report as plain text in blocks. Only the two renderers know of markup.

use crate::outline::Chart;

pub enum Block {
    /// Begins a run or a comparison.
    Section(String),
    Subsection(String),
    /// The answer, in one sentence.
    Finding(String),
    Paragraph(String),
    List(Vec<String>),
    /// Names and their values.
    Facts(Vec<(String, String)>),
    Table(Table),
    Chart(Chart),
}

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

pub struct Column {
    pub heading: String,
    pub is_number: bool,
}

impl Table {
    /// The columns in `text_columns` hold words; the others hold numbers.
    pub fn block(headings: &[&str], text_columns: &[usize], rows: Vec<Vec<String>>) -> Block {
        let columns = headings.iter().enumerate().map(|(index, &heading)| Column {
            heading: heading.to_owned(),
            is_number: !text_columns.contains(&index),
        });
        Block::Table(Self { columns: columns.collect(), rows })
    }
}

impl Block {
    pub fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        Self::Facts(facts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }

    /// A heading and its list, or nothing if there are no items.
    pub fn titled_list(heading: &str, items: Vec<String>) -> Vec<Self> {
        if items.is_empty() {
            return Vec::new();
        }
        vec![Self::Subsection(heading.to_owned()), Self::List(items)]
    }
}
