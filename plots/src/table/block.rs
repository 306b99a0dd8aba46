//! The parts of a result.

use stats::Warnings;

use super::columns::{Rows, Table};

/// One part of a result, in plain text.
#[derive(Clone, Debug)]
pub enum Block {
    /// Names what follows.
    Heading(String),
    /// An answer, in one sentence.
    Answer(String),
    /// Sentences.
    Paragraph(String),
    /// Items, one under another.
    List(Vec<String>),
    /// Lines to copy into a shell or a program.
    Code(Vec<String>),
    /// Names and their values.
    Facts(Vec<(String, String)>),
    /// Rows and columns.
    Table(Table),
    /// What may have spoiled the run.
    Warnings(Warnings),
    /// Each rule or limit that was broken: a name, and the rest of the sentence.
    Violations(Vec<(String, String)>),
    /// Lines for a terminal alone, with their spaces kept, in place of what only a document can show.
    Sketch(Vec<String>),
}

impl Block {
    pub(crate) fn heading(words: &str) -> Self {
        Self::Heading(words.to_owned())
    }

    pub(crate) fn paragraph(words: &str) -> Self {
        Self::Paragraph(words.to_owned())
    }

    /// A fact with no value is left out.
    pub(crate) fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
        Self::Facts(known.map(|(name, value)| (name.to_owned(), value)).collect())
    }

    /// Itself under a heading, or nothing if it is empty.
    pub(crate) fn under(self, heading: &str) -> Vec<Self> {
        if self.is_empty() { Vec::new() } else { vec![Self::heading(heading), self] }
    }

    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Heading(words) | Self::Answer(words) | Self::Paragraph(words) => words.is_empty(),
            Self::List(items) | Self::Code(items) | Self::Sketch(items) => items.is_empty(),
            Self::Facts(items) | Self::Violations(items) => items.is_empty(),
            Self::Table(table) => table.len() == 0,
            Self::Warnings(warnings) => warnings.is_empty(),
        }
    }
}

impl<T> From<Rows<T>> for Block {
    fn from(rows: Rows<T>) -> Self {
        Self::Table(rows.done())
    }
}
