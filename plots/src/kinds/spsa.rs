//! A tuning run: the course of each option, beside how far chance alone would have moved it.

use std::path::Path;

use arbiter::spsa::{Parameter, SpsaSummary};
use stats::{Finding, text};

use super::games::{self, time_control};
use super::kind::{Chart, Kind, evenly, numbers};
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};
use crate::table::{Block, Cell, Table};

const MOST_PANELS: usize = 6;
const HEIGHT_OF_FEW: i32 = 560;
const LEAST_HEIGHT: i32 = 190;
const VALUE: Symbol = Symbol(Shape::Dot, Colour::Blue);
const START: Symbol = Symbol(Shape::Dashes, Colour::Muted);
const CHANCE: Symbol = Symbol(Shape::Square, Colour::Faint);
const METHOD: &str = "Each pair of games is between two copies of the engine, whose options lie one \
    step to either side of their present values, in random directions. The values then move towards \
    the winner’s. Chance moves them too, so only the confirming match says whether they gained.";

impl Kind for SpsaSummary {
    fn open(folder: &Path, _: bool) -> Result<Self, store::Error> {
        Self::load(folder)
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn finding(&self) -> Finding {
        self.finding()
    }

    fn charts(&self) -> Vec<Chart> {
        let options: Vec<_> = self.tuned().enumerate().collect();
        let charts = evenly(&options, MOST_PANELS).zip(1..).map(|(options, number)| {
            let height = (HEIGHT_OF_FEW / options.len() as i32).max(LEAST_HEIGHT);
            let panels = options.iter().map(|&(index, tuned)| panel(self, index, tuned, height));
            let stem = if number == 1 { "values".to_owned() } else { format!("values-{number}") };
            Chart::new(&stem, figure(self, panels.collect()))
        });
        charts.collect()
    }

    fn table(&self) -> Table {
        let whole = |value: i64| Cell::number(value as f64, 0);
        Table::of(self.tuned())
            .column("Option", |(option, _)| option.name.clone())
            .column("Start", |(option, _)| whole(option.start))
            .column("Tuned", |(_, value)| whole(*value))
            .column("Lowest", |(option, _)| whole(option.low))
            .column("Highest", |(option, _)| whole(option.high))
            .column("Step", |(option, _)| Cell::number(option.step, 1))
            .done()
    }

    fn numbers(&self) -> Vec<(String, Cell)> {
        let games = self.tuning.as_ref().map_or(0, |tuning| tuning.games());
        let elo = self.confirmation.as_ref().and_then(|games| games.elo);
        let mut all = numbers([("Games", games.into()), ("Elo", Cell::Elo(elo))]);
        let value = |(option, value): (&Parameter, i64)| {
            (format!("Value {}", option.name), Cell::number(value as f64, 0))
        };
        all.extend(self.tuned().map(value));
        all
    }

    fn results(&self) -> Vec<Block> {
        let tuned = || self.tuned().map(|(option, value)| (text::clean(&option.name), value));
        let words = tuned().map(|(name, value)| {
            let key = format!("option.{name}");
            format!("{}={value}", shlex::try_quote(&key).expect("a clean name has no NUL"))
        });
        let commands = tuned().map(|(name, value)| format!("setoption name {name} value {value}"));
        vec![
            Block::Table(self.table()),
            Block::Warnings(self.finding().warnings),
            Block::heading("As engine words"),
            Block::Code(vec![Vec::from_iter(words).join(" ")]),
            Block::heading("As UCI commands"),
            Block::Code(commands.collect()),
        ]
    }

    fn details(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        if let Some(games) = &self.confirmation {
            blocks.push(Block::heading("The confirming match"));
            blocks.extend(games.results().into_iter().chain(games.details()));
        }
        blocks.push(Block::heading("Method"));
        blocks.extend(self.tuning.as_ref().map(|tuning| {
            let played = [("Games", format!("{} of {}", tuning.games(), self.games_due))];
            let conditions = games::conditions(&tuning.conditions, time_control(tuning));
            Block::facts(played.into_iter().chain(conditions))
        }));
        blocks.push(Block::paragraph(METHOD));
        blocks
    }
}

fn figure(tuning: &SpsaSummary, panels: Vec<Panel>) -> Figure {
    let setting = tuning.tuning.as_ref().map(|games| {
        format!("{} · {}", text::count(games.games(), "game"), games::setting([games].into_iter()))
    });
    let legend = [
        (VALUE, "Value"),
        (START, "Starting value"),
        (CHANCE, "Where chance would leave it (95%)"),
    ];
    Figure {
        title: tuning.finding().headline,
        subtitle: format!("Options of {}, as SPSA moved them.", text::name(&tuning.engine)),
        legend: legend.map(|(symbol, name)| (symbol, name.to_owned())).into(),
        x: Axis::counting("Games", f64::from(tuning.games_due)),
        panels,
        caption: Caption {
            warnings: tuning.finding().warnings,
            ..Caption::of(setting.unwrap_or_default())
        },
    }
}

fn panel(
    tuning: &SpsaSummary,
    index: usize,
    (option, value): (&Parameter, i64),
    height: i32,
) -> Panel {
    let trace = || tuning.trace.iter().map(|at| (f64::from(at.games), at));
    let course: Vec<_> = trace().map(|(games, at)| (games, at.values[index])).collect();
    let edge = |side: f64| {
        trace().map(move |(games, at)| {
            let reach = option.first_value() as f64 + side * at.chance_steps * option.step;
            (games, reach.max(option.low as f64).min(option.high as f64))
        })
    };
    let start = [0, tuning.games_due].map(|games| (f64::from(games), option.start as f64));
    let mut marks = vec![
        Mark::Band(edge(1.0).chain(edge(-1.0).rev()).collect(), CHANCE.1),
        Mark::Dashed(start.into(), START.1),
        Mark::Line(course.clone(), VALUE.1),
    ];
    marks.extend(course.last().map(|&end| Mark::Symbol(end, VALUE)));
    let [from, to] = [option.start, value].map(|it| text::decimal(it as f64, 0));
    let title = format!("{}: from {from} to {to}", text::name(&option.name));
    let y = Axis::linear(&title, marks.iter().flat_map(Mark::points).map(|point| point.1));
    Panel::new(y.thinned_for(height), height, marks)
}
