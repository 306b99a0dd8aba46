//! A table for a paper.

use super::columns::Table;

/// A `tabular` for the booktabs package.
pub fn table(table: &Table) -> String {
    let columns: String =
        table.columns.iter().map(|column| if column.is_figure { 'r' } else { 'l' }).collect();
    // The braces keep a leading [ or * from being read as an argument of the line break before.
    let line = |cells: Vec<String>| format!("{{}}{} \\\\\n", cells.join(" & "));
    let head = line(table.columns.iter().map(|column| escape(&column.full_heading())).collect());
    let body: String = table.rows(|_, cell| escape(&cell.in_words())).map(line).collect();
    format!(
        "\\begin{{tabular}}{{{columns}}}\n\\toprule\n{head}\\midrule\n{body}\
         \\bottomrule\n\\end{{tabular}}\n"
    )
}

fn escape(words: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' | '>' | '|' => format!("${letter}$"),
        '−' => "$-$".to_owned(),
        // Pairs of these would join into another letter.
        '-' | '`' | '\'' => format!("{{{letter}}}"),
        _ => letter.to_string(),
    };
    words.chars().map(escape).collect()
}
