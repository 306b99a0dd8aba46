//! The public UCI client.

use std::sync::atomic::Ordering;

use cores::CoreSet;
use slopfish_arbiter::{
    EngineError, EngineSpec, Launch, Limit, OptionKind, Score, StartPosition, UciEngine,
};

/// Names itself after its affinity and a variable.
const SCRIPT: &str = r#"while read -r word rest; do case $word in
    uci) echo id name $(grep Cpus_allowed_list /proc/self/status | cut -f2) $GREETING
         echo option name Hash type spin default 16 min 1 max 64; echo uciok ;;
    go) head -c 200000 /dev/zero; echo; head -c 200000 /dev/zero >&2
        echo info depth 7 score mate -3 nodes 99; echo bestmove e2e4 ;;
esac; done"#;

fn launch() -> Launch {
    Launch::new(&EngineSpec::new(shlex::try_join(["sh", "-c", SCRIPT]).unwrap()))
}

#[test]
fn an_engine_starts_pinned_and_outlives_the_thread_that_started_it() {
    let mut launch = launch();
    let core = cores::allowed().unwrap().iter().next_back().unwrap();
    launch.cores = Some(CoreSet::single(core));
    launch.environment.push(("GREETING".into(), "hello".into()));
    let mut engine = std::thread::spawn(move || UciEngine::start(&launch)).join().unwrap().unwrap();
    assert_eq!(engine.name(), Some(format!("{core} hello").as_str()));
    assert_eq!(engine.option("hash").unwrap().kind, OptionKind::Spin { min: 1, max: 64 });

    let report = engine.search(&StartPosition::default(), Limit::Nodes(1)).unwrap();
    assert_eq!((report.best_move.as_str(), report.score), ("e2e4", Some(Score::Mate(-3))));
    assert_eq!((report.depth, report.nodes), (Some(7), Some(99)));
}

#[test]
fn the_interrupt_flag_ends_a_wait() {
    let launch = launch();
    let mut engine = UciEngine::start(&launch).unwrap();
    launch.interrupt.store(true, Ordering::Relaxed);
    assert!(matches!(engine.ready(), Err(EngineError::Interrupted)));
}
