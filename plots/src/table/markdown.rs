//! Results as GitHub-flavoured Markdown.

use stats::text;

use super::block::Block;
use super::columns::Table;

/// Each begins with an empty line.
pub fn blocks(blocks: &[Block]) -> String {
    let escaped = |items: &[String]| list(items.iter().map(|item| escape(item)));
    let parts = blocks.iter().filter(|block| !block.is_empty()).map(|block| match block {
        Block::Heading(words) => format!("### {}\n", escape(words)),
        Block::Answer(words) => format!("> {}\n", escape(words)),
        Block::Paragraph(words) => format!("{}\n", escape(words)),
        Block::List(items) => escaped(items),
        Block::Code(lines) => lines.iter().map(|it| format!("    {}\n", text::clean(it))).collect(),
        Block::Facts(facts) => list(
            facts.iter().map(|(name, value)| format!("**{}:** {}", escape(name), escape(value))),
        ),
        Block::Table(content) => table(content),
        Block::Warnings(all) => format!("### Warnings\n\n{}", escaped(&all.sentences())),
        Block::Violations(items) => {
            let items = items.iter().map(|(name, deed)| escape(&format!("{name} {deed}")));
            format!("### Violations\n\n{}", list(items))
        }
        Block::Sketch(_) => String::new(),
    });
    parts.filter(|part| !part.is_empty()).map(|part| format!("\n{part}")).collect()
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {item}\n")).collect()
}

pub fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let head = line(table.columns.iter().map(|column| escape(&column.full_heading())).collect());
    let rules = table.columns.iter().map(|column| if column.is_figure { "--:" } else { "---" });
    let rules = line(rules.map(str::to_owned).collect());
    let body: String = table.rows(|_, cell| escape(&cell.in_words())).map(line).collect();
    format!("{head}{rules}{body}")
}

pub fn escape(words: &str) -> String {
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
