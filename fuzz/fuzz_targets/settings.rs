//! Whatever a user types for a flag, or saves as a list of entrants, is taken or refused.

#![no_main]

use arbiter::{Adjudication, EngineSpec, Entrant, Shard, TimeControl, parse_sprt};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    _ = Entrant::load_all(file.path(), &[]).map_err(|refusal| refusal.to_string());

    for line in String::from_utf8_lossy(bytes).lines() {
        _ = EngineSpec::from_words(&Vec::from_iter(line.split(' ').map(str::to_owned)));
        _ = (parse_sprt(line), line.parse::<Adjudication>(), line.parse::<Shard>());
        _ = (line.parse::<plots::Size>(), line.parse::<plots::Format>());
        _ = line.parse::<arbiter::spsa::Request>();
        if let Ok(control) = line.parse::<TimeControl>() {
            assert!(control.to_string().parse::<TimeControl>().is_ok(), "{control}");
        }
    }
});
