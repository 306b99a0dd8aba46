//! What a profile could not see, and how to see more.

use stats::{Warning, WarningKind, Warnings, text};

use super::code::{KERNEL, UNKNOWN_CALLERS, UNNAMED_GENERATED, UNTRACEABLE};
use super::engine::EngineProfile;
use super::record::{Naming, Run, Sampling};
use super::tally::{Detail, Unit};

/// Less than this is not worth a sentence.
const NOTABLE_PERCENT: f64 = 15.0;

pub(super) fn warnings(run: &Run, engines: &[EngineProfile], unit: Unit) -> Warnings {
    let mut all = Warnings::default();
    if !run.finished {
        let cause =
            run.failure.as_ref().map(|it| format!(" It ended with: {it}.")).unwrap_or_default();
        let fact = format!("The profile is unfinished, and has the samples so far.{cause}");
        all.add(Warning::new(WarningKind::Unfinished, fact));
    }
    for engine in engines {
        // A comparison gives no total shares.
        let callers = unknown_callers(run, engine).filter(|_| engines.len() == 1);
        let own = [unnamed(engine), callers, unsampled(run, engine), queued(run, engine)];
        let named =
            |it: Warning| if engines.len() > 1 { it.about(&text::name(&engine.name)) } else { it };
        all.extend(own.into_iter().flatten().map(named));
    }
    if unit == Unit::MsPerSearch && engines.len() > 1 {
        all.add(Warning::new(
            WarningKind::Settings,
            "With no node counts, costs are for each search. In an engine that searches until its \
             time is up, one function's loss then shows as the others' gain.",
        ));
    }
    all
}

/// The largest part of the time that has no useful name.
fn unnamed(engine: &EngineProfile) -> Option<Warning> {
    const INTERPRETER_LOOP: &str = "_PyEval_EvalFrameDefault";
    let warning =
        |fact: String, advice| Some(Warning::new(WarningKind::Engine, fact).advising(advice));
    if total_percent(engine, INTERPRETER_LOOP) >= NOTABLE_PERCENT {
        return warning(
            "The profile has the functions of Python's interpreter, and not those of the script."
                .into(),
            "They need --sampler trace, leave to trace, and a CPython from 2.7 to 3.15.",
        );
    }
    let mut notable = engine.functions.iter().filter(|it| it.self_percent >= NOTABLE_PERCENT);
    let generated = notable.clone().find(|it| it.name == UNNAMED_GENERATED);
    let nameless =
        generated.or_else(|| notable.find(|it| it.name.starts_with('[') && it.name != KERNEL))?;
    let share = format!("{:.0}% of the samples are in", nameless.self_percent);
    match nameless.name.as_str() {
        UNNAMED_GENERATED => warning(
            format!("{share} code that a runtime generated."),
            "For its names, have the runtime write a perf map: run Java with \
             -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer, or Node \
             with --perf-basic-prof.",
        ),
        UNTRACEABLE => warning(
            format!("{share} a process that cannot be looked into."),
            "Run it as your own user, with no setuid bit, and outside any debugger.",
        ),
        file => warning(
            format!(
                "{share} code of {} that has no names.",
                text::name(file.trim_matches(['[', ']']))
            ),
            "For its functions, build it without -s or strip, or install its debug symbols.",
        ),
    }
}

fn unknown_callers(run: &Run, engine: &EngineProfile) -> Option<Warning> {
    let percent = total_percent(engine, UNKNOWN_CALLERS);
    let fact = format!(
        "{percent:.0}% of the stacks lack their outermost calls, whose total shares are therefore too low."
    );
    let advice = (run.method.sampler == Sampling::Perf)
        .then(|| "--sampler trace follows a stack of any size.".to_owned());
    (percent >= NOTABLE_PERCENT)
        .then(|| Warning { advice, ..Warning::new(WarningKind::Settings, fact) })
}

fn unsampled(run: &Run, engine: &EngineProfile) -> Option<Warning> {
    let sampled_ms = engine.samples as f64 * f64::from(run.method.period_us) / 1000.0;
    let missed = 100.0 * (1.0 - sampled_ms / (engine.ms_per_search? * engine.searches as f64));
    let fact = format!("No sample stands for {missed:.0}% of the processor time.");
    let advice = match run.method.sampler {
        _ if run.machine.lab_shares_cores => "The lab keeps up better on a core of its own.",
        Sampling::Perf => "If the engine leaves its cores, pass --core none.",
        Sampling::Trace => {
            "Its threads are too many or too brief to trace them all; a longer --movetime helps."
        }
    };
    // The stages leave the kernel out.
    (missed >= NOTABLE_PERCENT && run.method.names != Naming::Stages)
        .then(|| Warning::new(WarningKind::Settings, fact).advising(advice))
}

fn queued(run: &Run, engine: &EngineProfile) -> Option<Warning> {
    let percent = engine.queued_percent.filter(|&percent| percent >= NOTABLE_PERCENT)?;
    let extent = format!("for {percent:.0}% of the searches, which no cost includes.");
    Some(match run.machine.cpu_quota_cores {
        Some(_) => Warning::new(
            WarningKind::Machine,
            format!("The CPU quota or other programs kept the engine off its core {extent}"),
        ),
        None => {
            Warning::new(WarningKind::BusyCores, format!("Other programs had the core {extent}"))
                .advising("A quieter --core gives more samples.")
        }
    })
}

fn total_percent(engine: &EngineProfile, name: &str) -> f64 {
    engine.function(name, Detail::Compiled).and_then(|it| it.total_percent).unwrap_or(0.0)
}
