//! What matches, tournaments and tuning runs share: their conditions, and their engines.

use arbiter::{
    Adjudication, Build, Conditions, EngineSpec, MatchSummary, Protocol, TimeControl, UsageTotals,
};
use stats::text;

use crate::table::{Block, Cell, Digits, Table, UNAVAILABLE};

pub fn names(game: &MatchSummary) -> [String; 2] {
    game.engines.each_ref().map(|engine| text::name(&engine.name))
}

/// "2+0.02", or with time odds "0.2+0.002 against 2+0.02".
pub fn time_control(game: &MatchSummary) -> String {
    let [first, second] = game.engines.each_ref().map(|engine| {
        let own = engine.spec.time_control.or(game.conditions.settings.time_control);
        own.map_or("none".to_owned(), |control| control.to_string())
    });
    if first == second { first } else { format!("{first} against {second}") }
}

/// "2 s a game and 0.02 s a move".
pub fn in_words(control: TimeControl) -> String {
    let seconds = |time: std::time::Duration| format!("{} s", time.as_millis() as f64 / 1000.0);
    match control {
        TimeControl::Clock { period_moves, base, increment } => {
            let period = period_moves
                .map_or("a game".to_owned(), |it| format!("for {}", text::count(it, "move")));
            let more =
                (!increment.is_zero()).then(|| format!(" and {} a move", seconds(increment)));
            format!("{} {period}{}", seconds(base), more.unwrap_or_default())
        }
        TimeControl::MoveTime(time) => format!("{} a move", seconds(time)),
        TimeControl::Nodes(nodes) => format!("{} a move", text::count(nodes, "node")),
    }
}

/// The control that most `players` have, and then who has which other.
pub fn controls<'a>(
    players: impl Iterator<Item = (&'a str, &'a EngineSpec)>,
    conditions: &Conditions,
) -> String {
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    for (name, spec) in players {
        let own = spec.time_control.or(conditions.settings.time_control);
        let own = own.map_or("no time control".to_owned(), in_words);
        match groups.iter_mut().find(|group| group.0 == own) {
            Some((_, names)) => names.push(name),
            None => groups.push((own, vec![name])),
        }
    }
    let usual = conditions.settings.time_control.map(in_words);
    groups.sort_by_key(|(control, names)| {
        std::cmp::Reverse((names.len(), Some(control) == usual.as_ref()))
    });
    let each = groups.iter().enumerate().map(|(index, (control, names))| match names[..] {
        _ if index == 0 => control.clone(),
        [only] => format!("{control} for {}", text::name(only)),
        _ => format!("{control} for {} entrants", names.len()),
    });
    Vec::from_iter(each).join(", but ")
}

/// How the openings were used; nothing for a single game.
pub fn pairing(Conditions { settings, book, .. }: &Conditions) -> Option<&'static str> {
    match (settings.games, book.positions) {
        (..2, _) => None,
        (_, ..2) => Some("one opening, with the colours alternating"),
        (games, _) if games.is_multiple_of(2) => Some("each opening played with both colours"),
        _ => Some("each opening but the last played with both colours"),
    }
}

/// The machines and the method, in one line. It leaves out what the matches do not share.
pub fn setting<'a>(games: impl Iterator<Item = &'a MatchSummary> + Clone) -> String {
    let machines = text::processors(games.clone().flat_map(|game| &game.conditions.processors));
    let shared = |part: &dyn Fn(&MatchSummary) -> String| {
        let all = text::distinct(games.clone().map(part));
        <[String; 1]>::try_from(all).ok().map(|[only]| only).filter(|it| !it.is_empty())
    };
    let controls = shared(&|game| {
        controls(game.engines.iter().map(|it| (&*it.name, &it.spec)), &game.conditions)
    });
    let pairing = shared(&|game| pairing(&game.conditions).unwrap_or_default().to_owned());
    Vec::from_iter([Some(machines), controls, pairing].into_iter().flatten()).join(" · ")
}

pub fn conditions(conditions: &Conditions, control: String) -> [(&'static str, String); 6] {
    let Conditions { settings, book, processors, game_cores, .. } = conditions;
    let (openings, seed) = (text::count(book.positions, "position"), settings.seed);
    let pairing = pairing(conditions).map(|words| format!("; {words}"));
    let limit = settings.max_memory_mib.map_or("none".to_owned(), |mib| format!("{mib} MiB"));
    [
        ("Time control", format!("{control}, with a margin of {} ms", settings.time_margin_ms)),
        ("Openings", format!("a book of {openings}, seed {seed}{}", pairing.unwrap_or_default())),
        ("Memory limit", limit),
        ("Adjudication", format!("loss {}; draw {}", rule(settings.resign), rule(settings.draw))),
        ("Processor", text::processors(processors)),
        ("Cores of each game", game_cores.join("; ")),
    ]
}

fn rule(adjudication: Option<Adjudication>) -> String {
    let Some(Adjudication { centipawns, moves, after_moves }) = adjudication else {
        return "never".to_owned();
    };
    format!("at {centipawns} cp for {}, after move {after_moves}", text::count(moves, "move"))
}

pub fn options(options: &[(String, String)]) -> String {
    let settings: Vec<_> = options.iter().map(|(name, value)| format!("{name}={value}")).collect();
    if settings.is_empty() { "defaults".to_owned() } else { settings.join(", ") }
}

/// An engine of a match or a tournament.
pub struct Player<'a> {
    pub name: &'a str,
    pub spec: &'a EngineSpec,
    pub usage: &'a UsageTotals,
    pub build: &'a Build,
}

impl Player<'_> {
    /// How it was run, with every checksum whole.
    pub fn describe(&self) -> String {
        let Self { name, spec, build, .. } = self;
        let protocol = if spec.protocol == Protocol::Uci { "UCI" } else { "XBoard" };
        let filter = if spec.root_filter { ", root filter" } else { "" };
        let ponder = if spec.ponder { ", pondering" } else { "" };
        let (command, options) = (&spec.command, options(&spec.options));
        let files: String =
            build.files().map(|(file, sum)| format!("; {file} has SHA-256 {sum}")).collect();
        format!("{name} ({command}; {protocol}{filter}{ponder}; options: {options}){files}")
    }
}

/// What each used, how it was refereed, and what it ran.
pub fn accounts(players: &[Player]) -> [Block; 3] {
    let if_measured = |player: &Player, figure: f64, decimals| {
        Cell::number(player.usage.peak_memory_mib.and(Some(figure)), decimals)
    };
    let seconds = |player: &Player, ms: u64| if_measured(player, ms as f64 / 1000.0, 2);
    let used = Table::of(players)
        .column("Used by", |it| it.name)
        .column("Cores", |it| match it.usage.peak_memory_mib {
            Some(_) => it.usage.cores.to_string(),
            None => UNAVAILABLE.to_owned(),
        })
        .column("Threads", |it| if_measured(it, it.usage.most_threads as f64, 0))
        .column("Peak MiB", |it| Cell::number(it.usage.peak_memory_mib, 1))
        .column("CPU s, own turn", |it| seconds(it, it.usage.own_turn_cpu_ms))
        .column("CPU s, opponent’s", |it| seconds(it, it.usage.opponent_turn_cpu_ms));
    let builds = Table::of(players)
        .column("Run as", |it| it.name)
        .column("Command", |it| it.spec.command.clone())
        .column("SHA-256 begins", |it| {
            let mut files =
                Vec::from_iter(it.build.files().map(|(file, sum)| format!("{file} {sum:.12}")));
            let loaded = Some(it.build.loaded_count()).filter(|&count| count > 0);
            files.extend(loaded.map(|count| format!("and {}", text::count(count, "loaded file"))));
            if files.is_empty() { UNAVAILABLE.to_owned() } else { files.join(", ") }
        });
    [used.into(), refereeing(players), builds.into()]
}

fn refereeing(players: &[Player]) -> Block {
    let recorded = players.iter().filter_map(|it| Some((it, it.usage.refereeing?)));
    Table::of(recorded)
        .column("Refereeing of", |(player, _)| player.name)
        .column("Cores busy with others", |(player, _)| {
            Cell::Number(player.usage.busy_share.map(|it| 100.0 * it), Digits::Fixed(0, "%"))
        })
        .column("Given back (s)", |(_, it)| Cell::number(it.given_back_ms as f64 / 1000.0, 2))
        .column("Turns paused", |(_, it)| Cell::number(it.paused_turns as f64, 0))
        .column("Evidence of its cores", |(player, it)| match it.sampled_games {
            0 => "every call, and samples".to_owned(),
            games if games == player.usage.games => "samples alone".to_owned(),
            games => format!("samples alone in {}", text::count(games, "game")),
        })
        .into()
}
