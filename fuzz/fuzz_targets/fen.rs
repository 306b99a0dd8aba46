//! A FEN is refused, or gives a position that can be played and written again.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = text.parse::<arbiter::StartPosition>();
    if let Ok(position) = text.parse::<engine::Position>() {
        assert_eq!(position.to_string().parse().ok().as_ref(), Some(&position));
        assert_eq!(position.must_capture(), position.must_capture_by_definition());
        position.perft(2);
    }
});
