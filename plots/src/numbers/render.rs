//! A table as CSV, Markdown or LaTeX. Users' text stays text in each.

use super::{Cell, Numbers};
use crate::report::{Block, Table, markdown};
use crate::{Error, Format};
use stats::text;

impl Numbers {
    /// `None` for the format of a picture.
    pub fn render(&self, format: Format) -> Result<Option<Vec<u8>>, Error> {
        Ok(match format {
            Format::Csv => Some(self.to_csv()?),
            Format::Markdown => Some(self.to_markdown().into_bytes()),
            Format::Latex => Some(self.to_latex().into_bytes()),
            Format::Svg | Format::Png | Format::Pdf => None,
        })
    }

    /// An estimate takes three columns, and a figure that is unavailable is empty.
    fn to_csv(&self) -> Result<Vec<u8>, Error> {
        let headings = self.rows[0].iter().flat_map(|(heading, cell)| match cell {
            Cell::Estimate(..) => ["", " low", " high"].map(|end| format!("{heading}{end}")).into(),
            _ => vec![heading.to_string()],
        });
        let number = |value: &Option<f64>, decimals| {
            value.map(|it| text::decimal(it, decimals).replace('−', "-")).unwrap_or_default()
        };
        let fields = |(_, cell): &(_, Cell)| match cell {
            Cell::Text(words) => vec![store::spreadsheet_text(words)],
            Cell::Number(value, decimals) => vec![number(value, *decimals)],
            Cell::Estimate(values, decimals) => {
                values.iter().map(|it| number(it, *decimals)).collect()
            }
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(headings).map_err(Error::drawing)?;
        for row in &self.rows {
            writer.write_record(row.iter().flat_map(fields)).map_err(Error::drawing)?;
        }
        writer.into_inner().map_err(Error::drawing)
    }

    fn to_markdown(&self) -> String {
        let (headings, text_columns, rows) = self.in_words();
        let table =
            Table::block(&Vec::from_iter(headings.iter().map(String::as_str)), &text_columns, rows);
        let blocks = self.remarks.iter().cloned().map(Block::Paragraph).chain([table]);
        markdown::blocks(&Vec::from_iter(blocks), "").trim_start().to_owned()
    }

    /// A `tabular` for the booktabs package, under the remarks as comments.
    fn to_latex(&self) -> String {
        let (headings, text_columns, rows) = self.in_words();
        let alignment = |column| if text_columns.contains(&column) { 'l' } else { 'r' };
        let columns: String = (0..headings.len()).map(alignment).collect();
        // The braces keep a leading [ or * from being read as an argument of the line break before.
        let line = |cells: &Vec<String>| {
            format!("{{}}{} \\\\\n", Vec::from_iter(cells.iter().map(|it| latex(it))).join(" & "))
        };
        let comments: String = self.remarks.iter().map(|remark| format!("% {remark}\n")).collect();
        let (head, body) = (line(&headings), rows.iter().map(line).collect::<String>());
        format!(
            "{comments}\\begin{{tabular}}{{{columns}}}\n\\toprule\n{head}\\midrule\n{body}\
             \\bottomrule\n\\end{{tabular}}\n"
        )
    }

    /// The headings, the columns that hold words, and the rows.
    fn in_words(&self) -> (Vec<String>, Vec<usize>, Vec<Vec<String>>) {
        let first = &self.rows[0];
        let headings = first.iter().map(|(heading, cell)| match cell {
            Cell::Estimate(..) => format!("{heading}, 95% interval"),
            _ => heading.to_string(),
        });
        let text_columns = (0..first.len()).filter(|&it| matches!(first[it].1, Cell::Text(_)));
        let rows =
            self.rows.iter().map(|row| row.iter().map(|(_, cell)| cell.in_words()).collect());
        (headings.collect(), text_columns.collect(), rows.collect())
    }
}

impl Cell {
    fn in_words(&self) -> String {
        let (values, decimals) = match *self {
            Self::Text(ref words) => return words.clone(),
            Self::Number(value, decimals) => ([value, None, None], decimals),
            Self::Estimate(values, decimals) => (values, decimals),
        };
        match values.map(|value| value.map(|it| text::decimal(it, decimals))) {
            [Some(mean), Some(low), Some(high)] => format!("{mean} ({low} to {high})"),
            [Some(mean), ..] => mean,
            [None, Some(low), _] => format!("at least {low}"),
            [None, None, Some(high)] => format!("at most {high}"),
            [None, None, None] => "n/a".to_owned(),
        }
    }
}

fn latex(words: &str) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_and_a_missing_figure_is_not_zero() {
        let row = |name: &str, elo| {
            vec![("Name", Cell::Text(name.to_owned())), ("Elo", Cell::Estimate(elo, 0))]
        };
        let rows = vec![
            row(r"=A1|\input{x}&", [Some(-5.0), Some(-9.0), Some(1.0)]),
            row("a,b", [None, Some(300.0), None]),
        ];
        let numbers = Numbers { remarks: vec!["Found.".to_owned()], rows };
        assert_eq!(
            String::from_utf8(numbers.to_csv().unwrap()).unwrap(),
            "Name,Elo,Elo low,Elo high\n'=A1|\\input{x}&,-5,-9,1\n\"a,b\",,300,\n"
        );
        let markdown = numbers.to_markdown();
        assert!(markdown.starts_with("Found.\n") && markdown.contains("| a,b | at least 300 |"));
        assert!(markdown.contains(r"| =A1\|\\input{x}&amp; | −5 (−9 to 1) |"), "{markdown}");
        let row = r"{}=A1$|$\textbackslash{}input\{x\}\& & $-$5 ($-$9 to 1) \\";
        assert!(numbers.to_latex().contains(row), "{}", numbers.to_latex());
    }
}
