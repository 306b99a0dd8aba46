//! Made-up records, and a scratch folder to draw them in.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use slopfish_plots::Runs;
use tempfile::TempDir;

use crate::svg::Svg;

pub const PROCESSOR: &str = "Example 9000";
pub const HOSTILE: &str = "<b>&\"|*x*`\0\u{1b}\n\u{202e}Жар魚[a](b)";
pub const HOSTILE_AS_SHOWN: &str = "<b>&\"|*x*` Жар魚[a](b)";

fn estimate(mean: f64) -> Value {
    json!({"mean": mean, "interval": {"low": mean * 0.95, "high": mean * 1.05}})
}

/// Points are thread count, nps and whether the count is vetoed. The pick is the first without.
pub fn sweep(name: &str, points: &[(u32, f64, bool)]) -> Value {
    let pick = points.iter().find(|point| !point.2).map(|point| point.0);
    let peak = points.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|point| point.0);
    let saved = points.iter().map(|&(threads, nps, is_vetoed)| {
        let veto = is_vetoed.then(|| json!({"cause": "shallower", "reason": "searched less deep"}));
        let plies = -f64::from(threads).log2();
        let gain = json!({"mean": plies, "interval": {"low": plies - 0.5, "high": plies + 0.5}});
        json!({
            "threads": threads, "depth_gain": gain, "searches": 6, "nps": nps, "nps_interval": estimate(nps)["interval"],
            "speedup": estimate(nps / points[0].1), "depth": estimate(20.0 - f64::from(threads).log2()),
            "overrun_ms": estimate(0.0), "worst_overrun_ms": 0.0, "memory_mib": estimate(80.0),
            "os_threads": threads, "affinity_checks": 5, "vetoes": Vec::from_iter(veto),
        })
    });
    json!({
        "format": 1, "kind": "sweep", "started": "2026-01-02T03:04:05Z", "finished": true,
        "recommended_threads": pick, "safe_threads": pick, "peak_nps_threads": peak,
        "reason": "It is the fastest.", "points": Vec::from_iter(saved), "gaps": [], "duels": [],
        "warnings": [], "unavailable": {"cycles": "no counters here"},
        "engine": {"name": name, "command": ["engine"], "options": [["Hash", "64"]]},
        "machine": {
            "processor": PROCESSOR, "logical_cores": 8, "caches": [], "memory_mib": 4096,
            "lab_shares_cores": false,
        },
        "method": {
            "threads": [], "cores": "0", "pinned": true, "movetime_ms": 500, "repeats": 3,
            "positions": ["a", "b"], "pick": "safe", "confirm_games": 0, "confirm_tc": "5+0.05",
            "rivals": [],
        },
    })
}

/// A match in which the first engine took 0, ½, 1, 1½ and 2 points from so many `pairs`.
pub fn game(names: [&str; 2], pairs: [u32; 5]) -> Value {
    let engines = names.map(
        |name| json!({"name": name, "spec": arbiter::EngineSpec::new("engine"), "endings": {}}),
    );
    let games = 2 * pairs.iter().sum::<u32>();
    let (wins, losses) = (pairs[3] + 2 * pairs[4], pairs[1] + 2 * pairs[0]);
    json!({
        "format": 1, "kind": "match", "finished": true, "engines": engines,
        "settings": arbiter::Settings::new(games, "2+0.02".parse().ok()),
        "book": {"positions": 100, "fingerprint": "0"}, "game_cores": ["0"], "processors": [PROCESSOR],
        "wins": wins, "draws": games - wins - losses, "losses": losses, "pairs": pairs,
        "elo": stats::Elo::from_pairs(pairs), "endings": {}, "incidents": [], "warnings": [],
    })
}

pub struct Scratch(TempDir);

impl Scratch {
    /// Saves each summary in a folder of that name.
    pub fn with(runs: &[(&str, Value)]) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for (name, summary) in runs {
            scratch.write(&format!("{name}/summary.json"), summary.to_string());
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn runs(&self) -> Runs {
        Runs::find(&[self.path("")]).unwrap()
    }

    /// Every chart by name, its layout checked. A report draws them without the cost of PNG.
    pub fn charts(&self) -> BTreeMap<String, Svg> {
        self.runs().write_report(None, "Report", 0).unwrap();
        let files =
            fs::read_dir(self.path("report-charts")).unwrap().map(|file| file.unwrap().path());
        files
            .map(|path| (path.file_stem().unwrap().display().to_string(), Svg::read(&path)))
            .collect()
    }
}
