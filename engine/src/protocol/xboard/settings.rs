//! The features that the engine declares, and the commands that change a setting.

use super::core_limit::{core_count, keep_cores};
use super::{Activity, XBoard, memory};
use crate::board::Game;
use crate::engine::{Engine, EngineOption, MAX_HASH_MEBIBYTES, OptionKind, SettingError};
use crate::protocol::NAME;
use crate::search::ThreadCount;

const FEATURES: &str = "ping=1 setboard=1 playother=1 usermove=1 san=0 time=1 draw=0 sigint=0 \
    sigterm=0 reuse=1 analyze=1 colors=0 name=0 nps=0 debug=1 memory=1 smp=1 variants=\"normal\"";

impl XBoard {
    /// Obeys the commands that change a setting. Returns whether this is one.
    pub(super) fn try_setting(&mut self, command: &str, arguments: &str, line: &str) -> bool {
        let understood = match command {
            "level" => self.clock.set_level(arguments, self.game.as_ref().map_or(0, Game::plies)),
            "st" => self.clock.set_per_move(arguments),
            "time" => self.clock.set_remaining(arguments),
            "sd" => arguments.parse().ok().map(|depth: i32| self.clock.depth = Some(depth.max(1))),
            "cores" => core_count(line).map(|count| self.limit_cores(count, line)),
            "memory" => arguments.parse().ok().map(|total| {
                self.memory_mebibytes = Some(total);
                self.fit_memory(line);
            }),
            "option" => arguments
                .split_once('=')
                .map(|(name, value)| self.set_option(name.trim(), value.trim(), line)),
            "post" | "nopost" => {
                self.posts = command == "post";
                Some(())
            }
            "hard" | "easy" => {
                self.ponders = command == "hard";
                if matches!(self.activity, Activity::Pondering { .. }) && !self.ponders {
                    self.abandon_search();
                }
                Some(())
            }
            _ => return false,
        };
        if understood.is_none() {
            self.refuse("bad value", line);
        }
        true
    }

    fn configure(
        &mut self,
        line: &str,
        change: impl FnOnce(&mut Engine) -> Result<(), SettingError>,
    ) {
        self.abandon_search();
        if let Err(cause) = change(&mut self.engine) {
            self.refuse(cause, line);
        }
    }

    /// `cores` limits the cores that the engine runs on. It leaves the thread count alone.
    fn limit_cores(&mut self, count: usize, line: &str) {
        match keep_cores(&self.given_cores, count) {
            Ok(true) => self.configure(line, Engine::repin_threads),
            Ok(false) => {}
            Err(cause) => self.refuse(cause, line),
        }
    }

    /// Shares `memory` out between the threads and the table, if it has been given.
    fn fit_memory(&mut self, line: &str) {
        let Some(total) = self.memory_mebibytes else { return };
        let (threads, table) = memory::share_out(total, self.wanted_threads);
        if threads != self.wanted_threads {
            self.output.line(format_args!(
                "# memory {total} has room for {threads} of the {} threads",
                self.wanted_threads
            ));
        }
        self.configure(line, |engine| {
            // Whichever shrinks goes first.
            if threads.get() < engine.threads().get() {
                engine.set_threads(threads)?;
            }
            engine.set_hash(table.min(MAX_HASH_MEBIBYTES))?;
            engine.set_threads(threads)
        });
    }

    fn set_option(&mut self, name: &str, value: &str, line: &str) {
        let threads = value.parse().ok().and_then(ThreadCount::new);
        let threads =
            threads.filter(|_| self.engine.offers_threads && name.eq_ignore_ascii_case("Threads"));
        self.wanted_threads = threads.unwrap_or(self.wanted_threads);
        if threads.is_some() && self.memory_mebibytes.is_some() {
            self.fit_memory(line);
        } else {
            self.configure(line, |engine| engine.set_option(name, value));
        }
    }

    pub(super) fn announce_features(&self) {
        self.output.line(format_args!("feature myname=\"{NAME}\" {FEATURES}"));
        for EngineOption { name, kind } in self.engine.options() {
            let control = match kind {
                // `memory` and `hard` stand for Hash and Ponder.
                OptionKind::Spin { .. } if name == "Hash" => continue,
                OptionKind::Capability => continue,
                OptionKind::Spin { current, range, .. } => {
                    format!("-spin {current} {} {}", range.start(), range.end())
                }
                OptionKind::Check { current, .. } => format!("-check {}", u8::from(current)),
                OptionKind::File { default, .. } => format!("-file {default}"),
            };
            self.output.line(format_args!("feature option=\"{name} {control}\""));
        }
        self.output.line("feature done=1");
    }
}
