//! A game's result, as programs write it and as people type it.

use shakmaty::{Color, KnownOutcome};

pub fn read_result(text: &str) -> Option<KnownOutcome> {
    let plain = text.replace(['–', '—', '−', ':'], "-").replace(char::is_whitespace, "");
    match plain.replace(',', ".").as_str() {
        "1-0" => Some(KnownOutcome::Decisive { winner: Color::White }),
        "0-1" => Some(KnownOutcome::Decisive { winner: Color::Black }),
        "1/2-1/2" | "1/2" | "½-½" | "0.5-0.5" => Some(KnownOutcome::Draw),
        _ => None,
    }
}

/// The length of a `0.5-0.5` at the start of `text`, which its dots would split into three words.
pub fn decimal_draw(text: &[u8]) -> Option<usize> {
    let [b'0', b'.' | b',', b'5', ..] = text else { return None };
    let end = (6..text.len().min(12)).find(|&at| text[at] == b'5')? + 1;
    read_result(str::from_utf8(&text[..end]).ok()?).map(|_| end)
}
