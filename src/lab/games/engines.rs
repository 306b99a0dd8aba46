//! `--engine WORD...`, once for each engine. The derive macro would run the two together.

use anyhow::Context;
use arbiter::EngineSpec;
use clap::{Arg, ArgAction, ArgMatches, Command};

const HELP: &str = "An engine, as words; give it once for each engine

cmd=COMMAND          the program, with any arguments (quote the word)
name=NAME            in place of the engine's own
proto=uci|xboard     [default: uci]
dir=FOLDER           its working folder
tc=, st= or nodes=   its own time control, for time odds
ponder=true          think on the opponent's time
root-filter=true     pass it the captures that are due as searchmoves
option.Name=Value    set in the order given";

pub struct Engines(Vec<Vec<String>>);

impl Engines {
    /// Each engine, with the `shared` words before its own.
    pub fn specs(&self, shared: &[String]) -> anyhow::Result<Vec<EngineSpec>> {
        let specs = self.0.iter().zip(1..).map(|(own, place)| {
            EngineSpec::from_words(&[shared, own].concat())
                .with_context(|| format!("--engine number {place}"))
        });
        specs.collect()
    }
}

impl clap::Args for Engines {
    fn augment_args(command: Command) -> Command {
        let engine = Arg::new("engine").long("engine").value_name("WORD").num_args(1..);
        command.arg(engine.action(ArgAction::Append).help(HELP))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Engines {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let occurrences = matches.get_occurrences::<String>("engine").into_iter().flatten();
        Ok(Self(occurrences.map(|words| words.cloned().collect()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|engines| *self = engines)
    }
}
