//! The syntax of `[Name "value"]`.

use std::str::Utf8Chunk;

use memchr::memchr_iter;

/// Tells `[White "A"]` from `[%clk 0:01]` or `[see below]`.
pub fn opens(text: &[u8]) -> bool {
    let Some(text) = text.strip_prefix(b"[").map(<[u8]>::trim_ascii_start) else { return false };
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_+#=:-".contains(byte);
    let name_length = text.iter().take_while(is_name).count();
    name_length > 0 && text[name_length..].trim_ascii_start().starts_with(b"\"")
}

/// Through the first bracket that follows a closing quote, or else through the end of the line.
pub fn length(line: &[u8]) -> usize {
    let closes = |&at: &usize| line[..at].trim_ascii_end().ends_with(b"\"");
    memchr_iter(b']', line).find(closes).map_or(line.len(), |at| at + 1)
}

/// The name and the value, if `text` is exactly one tag. Quotes inside it need no backslash.
pub fn read(text: &[u8]) -> Option<(String, String)> {
    if !opens(text) {
        return None;
    }
    let text = legible(&text[1..]);
    let (name, value) = text.strip_suffix(']')?.trim_end().strip_suffix('"')?.split_once('"')?;
    // A tag that was never closed runs into the next one on its line.
    if value.match_indices('[').any(|(at, _)| opens(&value.as_bytes()[at..])) {
        return None;
    }
    let value = match value.contains('\\') {
        true => value.replace("\\\"", "\"").replace("\\\\", "\\"),
        false => value.to_owned(),
    };
    Some((name.trim().to_owned(), value))
}

/// With each byte that is not UTF-8 as `\xfc`. One mark for them all would make two players one.
pub fn legible(text: &[u8]) -> String {
    let shown = |chunk: Utf8Chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    text.utf8_chunks().map(shown).collect()
}
