//! Results as typed cells, in tables and blocks of plain text. Only a renderer knows of markup, and
//! each keeps users' text as text.

mod block;
mod cell;
mod columns;
pub mod csv;
pub mod html;
pub mod latex;
mod link;
pub mod markdown;
pub mod terminal;

pub use block::Block;
pub use cell::{Cell, Digits, UNAVAILABLE};
pub use columns::Table;
pub use link::Link;

#[cfg(test)]
mod tests {
    use stats::{Elo, Estimate, Interval};

    use super::*;

    #[test]
    fn a_name_stays_text_and_a_missing_figure_is_not_zero() {
        let level = Elo { estimate: Some(-5.0), low: Some(-29.0), high: Some(21.0) };
        let swept = Elo { estimate: None, low: Some(300.0), high: None };
        let ratio = Estimate { mean: 2.0, interval: Some(Interval { low: 1.5, high: 2.6 }) };
        let table = Table::of([(r"=A1|\input{x}&", level, Some(ratio)), ("a,b\x1b", swept, None)])
            .column("Name", |row| row.0)
            .column("Elo", |row| Cell::Elo(Some(row.1)))
            .column("Ratio", |row| Cell::Estimate(row.2, Digits::places(1)))
            .done();
        assert_eq!(
            csv::table(&table),
            "Name,Elo,Elo low,Elo high,Ratio,Ratio low,Ratio high\n\
             '=A1|\\input{x}&,-5,-29,21,2.0,1.5,2.6\n\"a,b\",,300,,,,\n"
        );
        let markdown = markdown::table(&table);
        assert!(markdown.contains("| a,b | at least +300 | n/a |"), "{markdown}");
        assert!(markdown.contains(r"| =A1\|\\input{x}&amp; | −5 (−29 to +21) |"), "{markdown}");
        let row = r"{}=A1$|$\textbackslash{}input\{x\}\& & $-$5 ($-$29 to +21) & 2.0 (1.5 to 2.6)";
        let tabular = latex::Fitted::new(&table, f64::INFINITY).tabular(&mut Default::default());
        assert!(tabular.contains(row), "{tabular}");
        let terminal = terminal::table(&table);
        assert!(terminal.contains("-5 (-29 to +21)  2.0 ±0.6") && !terminal.contains("b\x1b"));
        assert!(html::table(&table, &|_| None).contains("<td>=A1|\\input{x}&amp;</td>"));
    }
}
