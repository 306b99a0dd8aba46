//! `slopfish audit`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write, stderr, stdout};
use std::path::{Path, PathBuf};

use arbiter::Irregularity;
use plots::Table;

use super::input;
use crate::Outcome;

const EXAMPLES: &str = "Examples:
  slopfish audit contest.pgn runs/threads/games.pgn
  slopfish audit season.pgn.gz
  xzcat season.pgn.xz | slopfish audit -

Exit code: 0 clean, 1 a violation, 2 a file could not be read, 3 a game could not be read.";

/// Check PGN files for declined captures and other illegal moves
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// PGN files, which may end in .gz; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print the position before each violation
    #[arg(long)]
    fen: bool,
    /// Add a table of each offender's violations
    #[arg(long)]
    by_player: bool,
}

#[derive(Default)]
struct Totals {
    games: u64,
    plies: u64,
    violations: u64,
    violating_games: u64,
    unreadable_games: u64,
    /// Each offender's declined captures, illegal moves and other forfeits.
    offenders: BTreeMap<String, [u64; 3]>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    // Errors in writing are ignored: after `| head` the exit code still gives the verdict.
    let mut out = BufWriter::new(stdout().lock());
    let mut totals = Totals::default();
    let mut failed_files = 0;
    for path in &args.files {
        if let Err(cause) = check_file(path, args.fen, &mut totals, &mut out) {
            _ = out.flush();
            _ = writeln!(stderr(), "cannot check {}: {cause}", path.display());
            failed_files += 1;
        }
    }
    let Totals { games, plies, violations, violating_games, unreadable_games, offenders } = totals;
    if args.by_player && !offenders.is_empty() {
        let table = Table::of(offenders)
            .column("Player", |(player, _)| player.clone())
            .column("Declined captures", |(_, counts)| counts[0] as usize)
            .column("Illegal moves", |(_, counts)| counts[1] as usize)
            .column("Other forfeits", |(_, counts)| counts[2] as usize);
        _ = writeln!(out, "\n{}", plots::for_terminal(&[table.into()]));
    }
    if games > 0 {
        _ = writeln!(
            out,
            "{games} game(s), {plies} moves: {violations} violation(s) in {violating_games} game(s), \
             {unreadable_games} unreadable"
        );
    }
    anyhow::ensure!(failed_files == 0, "{failed_files} file(s) could not be checked");
    Ok(match (violations, unreadable_games) {
        (0, 0) => Outcome::Done,
        (0, _) => Outcome::Inconclusive,
        _ => Outcome::Violation,
    })
}

fn check_file(path: &Path, fen: bool, totals: &mut Totals, out: &mut impl Write) -> io::Result<()> {
    let (mut has_game, mut has_warned) = (false, false);
    for game in arbiter::audit(input::open_pgn(path)?) {
        let game = game?;
        if game.has_foreign_bytes && !std::mem::replace(&mut has_warned, true) {
            input::warn_of_foreign_bytes(&format!("{}:{}", path.display(), game.line), "a tag");
        }
        let violations = game.findings.iter().filter(|it| it.is_violation()).count() as u64;
        let is_unreadable = game.findings.len() as u64 > violations;
        has_game |= game.number.is_some();
        totals.games += u64::from(game.number.is_some());
        totals.plies += game.plies;
        totals.violations += violations;
        totals.violating_games += u64::from(violations > 0);
        totals.unreadable_games += u64::from(is_unreadable);
        for finding in &game.findings {
            if let Some((player, column)) = offence(finding) {
                totals.offenders.entry(player.clone()).or_default()[column] += 1;
            }
            let place = game.number.map_or("outside a game".to_owned(), |n| format!("game {n}"));
            _ = writeln!(out, "{}:{}: {place}: {finding}", path.display(), game.line);
            if let (true, Irregularity::DeclinedCapture(fault) | Irregularity::IllegalMove(fault)) =
                (fen, finding)
            {
                _ = writeln!(out, "  {}", fault.fen);
            }
        }
    }
    if has_game { Ok(()) } else { Err(io::Error::other("it holds no PGN game")) }
}

/// Who is at fault, and in which of their counts.
fn offence(finding: &Irregularity) -> Option<(&String, usize)> {
    match finding {
        Irregularity::DeclinedCapture(fault) => Some((&fault.player, 0)),
        Irregularity::IllegalMove(fault) => Some((&fault.player, 1)),
        Irregularity::Forfeit { player, .. } => Some((player, 2)),
        _ => None,
    }
}
