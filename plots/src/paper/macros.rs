//! Headline numbers as macros, so that a paper's text follows a new measurement.

use std::collections::BTreeSet;

use crate::table::Cell;
use crate::table::latex::Pictures;

const DIGITS: [&str; 10] =
    ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];
const LONGEST_PREFIX: usize = 60;

#[derive(Default)]
pub struct Macros {
    taken: BTreeSet<String>,
    definitions: String,
}

impl Macros {
    /// Defines `numbers`, each as `name` and then its own name, and returns that first part. An
    /// interval adds macros that end in `Low` and `High`.
    pub fn define(
        &mut self,
        name: &str,
        numbers: &[(String, Cell)],
        mut set: impl FnMut(&str) -> String,
    ) -> String {
        let values = Vec::from_iter(numbers.iter().flat_map(|(name, cell)| {
            let ends = ["", "Low", "High"].map(|end| letters(name) + end);
            ends.into_iter().zip(cell.in_parts())
        }));
        let prefix = letters(name);
        let prefix = &prefix[prefix.len().saturating_sub(LONGEST_PREFIX)..];
        let prefix = if prefix.is_empty() { "Run" } else { prefix };
        let numbered = (2..).map(|number: u32| format!("{prefix}{}", letters(&number.to_string())));
        let is_free =
            |it: &String| values.iter().all(|(end, _)| !self.taken.contains(&format!("{it}{end}")));
        let prefix = [prefix.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .expect("numbers do not run out");
        self.definitions += "\n";
        for (end, value) in values {
            let mut body = set(&value);
            if Pictures::without(&value).is_some() {
                body = format!("{{\\graphicspath{{{{\\SlopfishFolder/}}}}{body}}}");
            }
            if self.taken.insert(format!("{prefix}{end}")) {
                self.definitions += &format!("\\newcommand{{\\{prefix}{end}}}{{{body}}}\n");
            }
        }
        prefix
    }

    pub fn file(&self) -> String {
        let folder = "\\edef\\SlopfishFolder{\\ifdefined\\CurrentFilePath\\CurrentFilePath\\fi}\n";
        let needs_folder = self.definitions.contains("\\SlopfishFolder");
        format!("{}{}", if needs_folder { folder } else { "" }, self.definitions)
    }
}

/// "runs/tune-1" as "RunsTuneOne": the name of a macro has only letters.
fn letters(name: &str) -> String {
    let (mut letters, mut begins_word) = (String::new(), true);
    for letter in name.chars() {
        match letter {
            '0'..='9' => letters += DIGITS[letter as usize - '0' as usize],
            _ if !letter.is_ascii_alphabetic() => {}
            _ if begins_word => letters.push(letter.to_ascii_uppercase()),
            _ => letters.push(letter),
        }
        begins_word = !letter.is_ascii_alphabetic();
    }
    letters
}
