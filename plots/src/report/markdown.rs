//! The report as GitHub-flavoured Markdown.

use super::document::{Block, Table};
use stats::text;

/// Charts are linked as SVG files in `chart_folder`.
pub fn render(title: &str, blocks: &[Block], chart_folder: &str) -> String {
    format!("# {}\n{}", escape(title), self::blocks(blocks, chart_folder))
}

pub fn blocks(blocks: &[Block], chart_folder: &str) -> String {
    let parts = blocks.iter().map(|block| match block {
        Block::Section(heading) => format!("\n## {}\n", escape(heading)),
        Block::Subsection(heading) => format!("\n### {}\n", escape(heading)),
        Block::Finding(words) => format!("\n> {}\n", escape(words)),
        Block::Paragraph(words) => format!("\n{}\n", escape(words)),
        Block::List(items) => list(items.iter().map(|item| escape(item))),
        Block::Facts(facts) => list(
            facts.iter().map(|(name, value)| format!("**{}:** {}", escape(name), escape(value))),
        ),
        Block::Table(content) => table(content),
        Block::Chart(chart) => {
            format!(
                "\n![{}]({chart_folder}/{}.svg)\n",
                escape(&chart.figure.title),
                chart.unique_stem
            )
        }
    });
    parts.collect()
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.fold("\n".to_owned(), |list, item| list + "- " + &item + "\n")
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let head = line(table.columns.iter().map(|column| escape(&column.heading)).collect());
    let rules = table.columns.iter().map(|column| if column.is_number { "--:" } else { "---" });
    let rules = line(rules.map(str::to_owned).collect());
    let rows = table.rows.iter().map(|cells| line(cells.iter().map(|cell| escape(cell)).collect()));
    format!("\n{head}{rules}{}", rows.collect::<String>())
}

fn escape(words: &str) -> String {
    let words = text::clean(words);
    // At the start of a block, "1." and "-" would open a list.
    let after_digits = words.find(|letter: char| !letter.is_ascii_digit());
    let mut escaped = String::new();
    for (index, letter) in words.char_indices() {
        let opens_list = Some(index) == after_digits
            && (matches!(letter, '-' | '+')
                && index == 0
                && !words[1..].starts_with(char::is_numeric)
                || matches!(letter, '.' | ')') && words[index + 1..].starts_with(' '));
        let opens_link =
            words[index..].starts_with("://") || letter == '.' && escaped.ends_with("www");
        match letter {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            _ if opens_list || opens_link || "\\`*_[]|~$#@".contains(letter) => {
                escaped.extend(['\\', letter])
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn markup_is_escaped_and_numbers_are_left_readable() {
        assert_eq!(escape("a|b\n*c* [d](e) <f>"), r"a\|b \*c\* \[d\](e) &lt;f&gt;");
        assert_eq!([escape("1. a"), escape("- a"), escape("---")], [r"1\. a", r"\- a", r"\---"]);
        assert_eq!(escape("http://www.a.test"), r"http\://www\.a.test");
        assert_eq!(
            [escape("2.10M ± 3k"), escape("+12 (+3 to +20)")],
            ["2.10M ± 3k", "+12 (+3 to +20)"]
        );
    }
}
