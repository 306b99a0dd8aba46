//! The arbiter survives whatever an engine prints, and any game file.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    arbiter::read_engine_output(&String::from_utf8_lossy(bytes));
    arbiter::audit(bytes).for_each(drop);
});
