//! The XBoard handshake: what an engine declares, and setting its options.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::options::Advertised;
use super::process::Process;
use super::{EngineError, EngineOption, OptionKind};
use crate::text::first_word;

/// The protocol's wait for more features from an engine that has not sent `done=0`.
const FEATURE_WAIT: Duration = Duration::from_secs(2);
/// Features that this client honours, or that ask for nothing it would otherwise do.
const ACCEPTED: [&str; 19] = [
    "analyze", "colors", "debug", "done", "draw", "memory", "myname", "name", "nps", "option",
    "ping", "reuse", "san", "setboard", "sigint", "sigterm", "smp", "time", "usermove",
];

#[derive(Default)]
pub struct Features {
    values: HashMap<&'static str, String>,
    options: Advertised,
}

impl Features {
    pub fn negotiate(process: &mut Process) -> Result<Self, EngineError> {
        process.send("xboard\nprotover 2")?;
        let mut features = Self::default();
        let last_moment = Instant::now() + process.patience;
        let mut deadline = last_moment;
        while !features.is_on("done") && Instant::now() < deadline {
            let declared = process.read_until(deadline, |line| match first_word(line) {
                ("feature", list) => Some(list.to_owned()),
                _ => None,
            })?;
            let Some(declared) = declared else { break };
            for (name, value) in pairs(&declared) {
                let reply = if features.learn(name, value) { "accepted" } else { "rejected" };
                process.send(&format!("{reply} {name}"))?;
            }
            let asked_for_time = features.is_off("done");
            let soon = last_moment.min(Instant::now() + FEATURE_WAIT);
            deadline = if asked_for_time { last_moment } else { soon };
        }
        if features.values.is_empty() || features.is_off("done") {
            return Err(process.hung("\"feature done=1\" of XBoard protocol 2"));
        }
        Ok(features)
    }

    pub(super) fn learn(&mut self, name: &str, value: &str) -> bool {
        if let ("option", Some(option)) = (name, parse_option(value)) {
            self.options.learn(option);
        }
        let known = ACCEPTED.into_iter().find(|&known| known == name);
        known.map(|name| self.values.insert(name, value.to_owned())).is_some() || name == "variants"
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.value(name) == Some("1")
    }

    pub fn is_off(&self, name: &str) -> bool {
        self.value(name) == Some("0")
    }

    /// The options that it declares, with the protocol's own `memory` and `cores`.
    pub fn options(&self) -> Vec<EngineOption> {
        let own = [("memory", "memory"), ("cores", "smp")].into_iter();
        let declared = own.filter(|(_, feature)| self.is_on(feature));
        self.options.0.iter().cloned().chain(declared.map(|(name, _)| count_option(name))).collect()
    }

    /// The command that sets an option. `memory` and `cores` name the protocol's own commands.
    pub fn option_command(&self, name: &str, value: &str) -> Result<String, EngineError> {
        let is_declared = |command, feature| name == command && self.is_on(feature);
        if is_declared("memory", "memory") || is_declared("cores", "smp") {
            return Ok(format!("{name} {}", count_option(name).spell(value)?));
        }
        let option = self.options.find(name)?;
        let value = option.spell(value)?;
        Ok(match option.kind {
            OptionKind::Button => format!("option {}", option.name),
            OptionKind::Check => format!("option {}={}", option.name, u8::from(value == "true")),
            _ => format!("option {}={value}", option.name),
        })
    }
}

fn count_option(name: &str) -> EngineOption {
    let kind = OptionKind::Spin { min: 1, max: i32::MAX.into() };
    EngineOption { name: name.to_owned(), kind, default: String::new() }
}

/// The pairs of `ping=1 myname="Some Engine"`.
pub(super) fn pairs(mut list: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (name, rest) = list.split_once('=')?;
        let value;
        (value, list) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => first_word(rest),
        };
        Some((name.trim(), value))
    })
}

/// `Contempt -spin 24 -100 100`.
fn parse_option(description: &str) -> Option<EngineOption> {
    let (name, rest) = description.split_once(" -")?;
    let (control, rest) = first_word(rest);
    let word = |index| rest.split_whitespace().nth(index);
    let choice = |choice: &str| choice.trim().trim_start_matches('*').to_owned();
    let kind = match control {
        "spin" | "slider" => OptionKind::numeric(word(1), word(2)),
        "check" => OptionKind::Check,
        "combo" => OptionKind::Combo(rest.split("///").map(choice).collect()),
        "button" | "save" | "reset" => OptionKind::Button,
        _ => OptionKind::Text,
    };
    Some(EngineOption { name: name.trim().to_owned(), kind, default: String::new() })
}
