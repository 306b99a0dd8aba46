//! How a profile was taken, which its charts and its report all say.

use stats::text;
use sweeps::profile::{Naming, ProfileSummary, Sampling};

use crate::draw::Caption;
use crate::kinds::speed;

pub fn has_stages(profile: &ProfileSummary) -> bool {
    profile.method.as_ref().is_none_or(|method| method.names == Naming::Stages)
}

/// "19000 samples by perf events".
pub fn sampling(profile: &ProfileSummary) -> String {
    let how = match profile.method.as_ref().map(|method| method.sampler) {
        Some(Sampling::Perf) => " by perf events",
        Some(Sampling::Trace) => " by tracing",
        None => "",
    };
    text::count(profile.samples, "sample") + how
}

pub fn setting(profile: &ProfileSummary) -> String {
    let machine = match &profile.method {
        Some(method) => speed::setting_parts(&profile.machine, &method.cores, method.pinned),
        None => vec![profile.machine.processor.clone()],
    };
    let day = text::day(&profile.started).to_owned();
    [vec![profile.subject.clone(), sampling(profile)], machine, vec![day]].concat().join(" · ")
}

pub fn caption(profile: &ProfileSummary) -> Caption {
    Caption { warnings: profile.finding().warnings, ..Caption::of(setting(profile)) }
}
