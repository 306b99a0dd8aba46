//! The samples in the Firefox Profiler's format.

use fxprof_processed_profile::{
    CategoryHandle, CpuDelta, Frame, FrameFlags, FrameInfo, Profile, ReferenceTimestamp,
    SamplingInterval, Timestamp,
};

use super::record::{Run, Sitting};

/// The file that the Firefox Profiler opens.
pub const FIREFOX_FILE: &str = "firefox.json";

/// Each engine is one track, with its searches end to end. The order within a search means nothing.
pub(super) fn json(run: &Run, sittings: &[Sitting]) -> String {
    let period_ns = u64::from(run.method.period_us) * 1000;
    let started = run.started.parse::<jiff::Timestamp>().unwrap_or_default();
    let started = ReferenceTimestamp::from_millis_since_unix_epoch(started.as_millisecond() as f64);
    let mut profile =
        Profile::new("slopfish profile", started, SamplingInterval::from_nanos(period_ns));
    let at = |samples: u64| Timestamp::from_nanos_since_reference(samples * period_ns);
    for (engine, subject) in run.engines.iter().enumerate() {
        let id = engine as u32 + 1;
        let process = profile.add_process(&subject.name, id, at(0));
        let track = profile.add_thread(process, id, at(0), true);
        profile.set_thread_name(track, &subject.name);
        profile.add_initial_visible_thread(track);
        let own = sittings.iter().filter(|sitting| sitting.engine == engine);
        let mut so_far = 0;
        for (stack, samples) in own.flat_map(|sitting| sitting.stacks(&sitting.searches)) {
            let frame = |name: &&str| FrameInfo {
                frame: Frame::Label(profile.intern_string(name)),
                category_pair: CategoryHandle::OTHER.into(),
                flags: FrameFlags::empty(),
            };
            let frames: Vec<FrameInfo> = stack.iter().map(frame).collect();
            let stack = profile.intern_stack_frames(track, frames.into_iter());
            so_far += samples;
            let used = CpuDelta::from_nanos(samples * period_ns);
            profile.add_sample(track, at(so_far), stack, used, samples as i32);
        }
    }
    serde_json::to_string(&profile).expect("its keys are strings")
}
