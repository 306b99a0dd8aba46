//! Before the first game, each entrant is started and asked for one forced capture.

use std::fmt;
use std::time::Duration;

use cores::CoreSet;
use serde::{Deserialize, Serialize};
use shakmaty::ByColor;

use super::hall::Contestant;
use super::placement::Placement;
use super::suspension::despite_suspensions;
use super::{Event, MatchError, Participant, Plan, Roster};
use crate::client::{Answer, Transcript};
use crate::clock::Clock;
use crate::play::Seat;
use crate::rules::{self, Game};
use crate::text::excerpt;
use crate::{Ending, EngineError, Opening, Protocol};

/// Nxe5 is the only legal move, and it loses a knight, so that no chess engine would choose it.
const PROBE: &str = "startpos moves e2e4 e7e5 g1f3 b8c6";
/// At a long time control, the entrant is told to move after this.
const LONGEST_THOUGHT: Duration = Duration::from_secs(5);
const SENT_LINES_SHOWN: usize = 10;
const OTHER_LINES_SHOWN: usize = 6;

/// Why an entrant failed its pre-flight.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PreflightFailure {
    /// What happened.
    pub problem: String,
    /// What to try.
    pub hint: String,
    /// The last lines that it was sent (`<`), that it printed (`>`), and of its standard error (`!`).
    pub last_lines: Vec<String>,
}

impl fmt::Display for PreflightFailure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.problem)?;
        self.last_lines.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        write!(out, "  Hint: {}", self.hint)
    }
}

/// How one entrant did.
pub struct Check<'a> {
    /// Its name.
    pub name: &'a str,
    /// `None` if it passed.
    pub failure: Option<&'a PreflightFailure>,
}

impl fmt::Display for Check<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.failure {
            None => write!(out, "{} passed the pre-flight.", self.name),
            Some(failure) => write!(out, "{} FAILED the pre-flight: {failure}", self.name),
        }
    }
}

#[derive(Default)]
struct Preflight {
    own_name: Option<String>,
    failure: Option<PreflightFailure>,
    /// Set if it did not get through the handshake.
    absence: Option<(Ending, String)>,
}

/// Checks everyone on the list, and learns the names of the players from `first_newcomer` on.
pub fn admit(
    plan: &Plan,
    placement: &Placement,
    roster: &mut Roster,
    first_newcomer: usize,
    observe: &mut dyn FnMut(Event),
) -> Result<Vec<Contestant>, MatchError> {
    let mut contestants = Contestant::all(plan, roster)?;
    for &index in &roster.list {
        let (contestant, player) = (&mut contestants[index], &mut roster.players[index]);
        let found = match check(contestant, placement, plan) {
            Ok(found) => found,
            Err(EngineError::Rebuilt(file)) => {
                contestant.bar(file);
                continue;
            }
            Err(cause) => return Err(refusal(cause, contestant, plan)),
        };
        player.take_own_name(found.own_name.filter(|_| index >= first_newcomer));
        observe(Event::Checked(Check { name: &player.name, failure: found.failure.as_ref() }));
        (player.preflight, contestant.absence) = (found.failure, found.absence);
    }
    Ok(contestants)
}

/// Whether `player` is now another build, or no longer fails as it did.
pub fn has_changed(
    plan: &Plan,
    placement: &Placement,
    player: &Participant,
) -> Result<bool, MatchError> {
    let contestant = Contestant::new(plan, player)?;
    match check(&contestant, placement, plan) {
        Ok(found) => Ok(found.failure.is_none() && player.preflight.is_some()),
        Err(EngineError::Rebuilt(_)) => Ok(true),
        Err(cause) => Err(refusal(cause, &contestant, plan)),
    }
}

/// Names the line that the organiser wrote, where that is the cause.
fn refusal(cause: EngineError, contestant: &Contestant, plan: &Plan) -> MatchError {
    let entrant = plan.entrants.iter().find(|entrant| entrant.spec.is_same_as(&contestant.spec));
    match (entrant, &cause) {
        (
            Some(entrant),
            EngineError::UnknownOption { name, .. } | EngineError::BadValue { name, .. },
        ) => entrant.refuse(&format!("option.{name}"), &cause),
        (Some(entrant), EngineError::Unsupported(_)) if entrant.spec.root_filter => {
            entrant.refuse("root-filter", cause)
        }
        _ => contestant.blame(cause),
    }
}

/// The position is given as moves, and as a FEN too if the book has any. An error is no fault of
/// the entrant's.
fn check(
    contestant: &Contestant,
    placement: &Placement,
    plan: &Plan,
) -> Result<Preflight, EngineError> {
    let cores = placement.tables[0].as_ref().map(|seats| seats[0].clone());
    despite_suspensions(
        || check_once(contestant, cores.clone(), plan.book.has_fens()),
        |outcome| outcome.as_ref().is_ok_and(|found| found.failure.is_some()),
    )
}

fn check_once(
    contestant: &Contestant,
    cores: Option<CoreSet>,
    has_fens: bool,
) -> Result<Preflight, EngineError> {
    let (transcript, protocol) = (Transcript::default(), contestant.spec.protocol);
    let failure = |problem: String, hint: &str| {
        Some(PreflightFailure {
            problem,
            hint: hint.to_owned(),
            last_lines: last_lines(&transcript),
        })
    };
    let mut seat = match contestant.start(cores, Some(transcript.clone())) {
        Ok(seat) => seat,
        Err(cause) => {
            let Some(hint) = start_hint(&cause, protocol) else { return Err(cause) };
            let absence = Some((Ending::of(&cause), format!("could not get ready: {cause}")));
            let failure = failure(format!("it did not finish the handshake: {cause}"), hint);
            return Ok(Preflight { own_name: None, failure, absence });
        }
    };
    let own_name = seat.player().name().map(str::to_owned);
    let by_moves = PROBE.parse::<Opening>().expect("a legal line").game();
    let by_fen = has_fens.then(|| Game::new(&by_moves.position));
    for game in [by_moves].into_iter().chain(by_fen) {
        let (problem, hint) = match ask(&mut seat, &game) {
            Ok(None) => continue,
            Ok(Some(wrong)) => wrong,
            Err(cause) if !cause.is_engines_fault() => return Err(cause),
            Err(cause @ EngineError::Hung { .. }) => (cause.to_string(), SILENT),
            Err(cause) => {
                (cause.to_string(), "it failed on one of the last lines that it was sent")
            }
        };
        let (how, hint) =
            if game.moves.is_empty() { ("a FEN", FEN_IGNORED) } else { ("moves", hint) };
        let problem = format!("after 1.e4 e5 2.Nf3 Nc6, given as {how}, {problem}");
        return Ok(Preflight { own_name, failure: failure(problem, hint), absence: None });
    }
    Ok(Preflight { own_name, ..Preflight::default() })
}

/// Each direction has its own share, so that thinking output cannot push out what was sent.
fn last_lines(transcript: &Transcript) -> Vec<String> {
    let (mut sent, mut others) = (0..SENT_LINES_SHOWN, 0..OTHER_LINES_SHOWN);
    let has_room = |line: &&String| {
        if line.starts_with('<') { &mut sent } else { &mut others }.next().is_some()
    };
    let lines = transcript.take_lines(|_, _| String::new());
    let mut kept = Vec::from_iter(lines.iter().rev().filter(has_room).map(|line| excerpt(line)));
    kept.reverse();
    kept
}

const SILENT: &str = "it must flush its output after each line; for Python, run python3 -u";
const FEN_IGNORED: &str = "it does not take a FEN (setboard, or position fen); the default book, a \
    book in PGN and --openings startpos need none";
const PLAYS_CHESS: &str = "it plays ordinary chess; set its variant with an option, or give a UCI \
    engine root-filter=true";
const MOVES_IGNORED: &str = "it may be ignoring the moves that it is sent (over XBoard, after \
    force), or writing its own in another notation than f3e5";

/// `None` where the cause lies in what the organiser wrote, or in the machine.
fn start_hint(cause: &EngineError, protocol: Protocol) -> Option<&'static str> {
    Some(match (cause, protocol) {
        (EngineError::Hung { .. }, Protocol::Uci) => {
            "if it speaks XBoard, give it proto=xboard; it must flush its output after each line; \
             if it is slow to start, raise --patience"
        }
        (EngineError::Hung { .. }, Protocol::Xboard) => {
            "if it speaks UCI, give it proto=uci; it must answer protover with feature lines, and \
             flush them; if it is slow to start, raise --patience"
        }
        (EngineError::Crashed(_), _) => "check its proto=, and run its command by hand in its dir=",
        (EngineError::Spawn { .. }, _) if cause.is_engines_fault() => {
            "it must be built for this machine, or begin with a #! line that names an installed \
             interpreter and has no Windows line end"
        }
        _ => return None,
    })
}

/// What is wrong with its answer, and a hint.
fn ask(seat: &mut Seat, game: &Game) -> Result<Option<(String, &'static str)>, EngineError> {
    seat.new_game(game)?;
    let clocks = ByColor::new_with(|side| Clock::new(seat.control, game, side));
    let (allowance, patience) = (clocks.white.allowance(), seat.launch().patience);
    let player = seat.player();
    let started = player.start_turn(game, &clocks)?;
    let mut answer = player.await_answer(started + LONGEST_THOUGHT.min(allowance + patience))?;
    if answer.is_none() {
        player.hurry()?;
        answer = player.await_answer(started + allowance + patience)?;
    }
    let waited = allowance + patience;
    let said = match answer.ok_or(EngineError::Hung { awaited: "move", waited })? {
        Answer::Move(report) => report.best_move,
        // It is allowed, and the position is lost.
        Answer::Resignation => return Ok(None),
        Answer::Claim(claim) => return Ok(Some((format!("it said {claim:?}"), MOVES_IGNORED))),
    };
    let hint = match player.read_move(&game.position, &said) {
        Some(played) if !rules::declines_capture(&game.position, played) => return Ok(None),
        Some(_) => PLAYS_CHESS,
        None => MOVES_IGNORED,
    };
    Ok(Some((format!("it played {said:?} where only Nxe5 is legal"), hint)))
}
