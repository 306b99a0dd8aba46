//! Splits a stream into games.
//!
//! The pgn-reader crate drops words that it cannot read and lets an open comment swallow the games
//! after it. An audit has to report both, so the splitting is done here.

use std::io::{self, BufRead, ErrorKind, Read};
use std::ops::Range;

use memchr::{memchr, memchr2};
use shakmaty::Chess;

use crate::StartPosition;

const LINE_LIMIT_MIB: usize = 16;
/// Many times the longest game that the fifty-move rule allows.
const MOVETEXT_LIMIT_BYTES: usize = 1 << 20;
const TAG_LIMIT: usize = 1000;

/// A game's tags and main line, not yet checked against a board.
#[derive(Debug, Default)]
pub struct RawGame {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// Where it lies in the stream.
    pub bytes: Range<u64>,
    /// Whether a result closed it.
    pub is_closed: bool,
    /// Why its moves may be incomplete.
    pub defect: Option<&'static str>,
    tags: Vec<(String, String)>,
    /// Each move, followed by a space.
    movetext: Vec<u8>,
}

impl RawGame {
    pub fn tag(&self, name: &str) -> Option<&str> {
        let found = self.tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    pub fn has_tags(&self) -> bool {
        !self.tags.is_empty()
    }

    pub fn start(&self) -> Result<Chess, String> {
        let position = self.tag("FEN").map_or(Ok(StartPosition::default()), str::parse);
        position.map(|position| position.0).map_err(|cause| format!("its FEN tag: {cause}"))
    }

    pub fn moves(&self) -> impl Iterator<Item = &[u8]> {
        self.movetext.split(|&byte| byte == b' ').filter(|word| !word.is_empty())
    }

    fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.movetext.is_empty() && self.defect.is_none()
    }

    fn add_tag(&mut self, text: &[u8]) {
        let text = String::from_utf8_lossy(text);
        let (name, value) = text.split_once('"').unwrap_or((&text, ""));
        let value = value.rsplit_once('"').map_or(value, |(quoted, _)| quoted);
        let value = match value.contains('\\') {
            true => value.replace("\\\"", "\"").replace("\\\\", "\\"),
            false => value.to_owned(),
        };
        if self.tags.len() < TAG_LIMIT {
            self.tags.push((name.trim().to_owned(), value));
        } else {
            self.defect = Some("it has more than 1000 tags");
        }
    }

    fn add_word(&mut self, word: &[u8]) {
        if word.first().is_some_and(u8::is_ascii_alphabetic) {
            // The pieces of `e.p.`, and the mark of a novelty.
            if !matches!(word, b"e" | b"p" | b"ep" | b"N") {
                self.add_move(word);
            }
        } else if !word.iter().all(u8::is_ascii_digit) {
            match String::from_utf8_lossy(word).replace(['–', '—'], "-").as_str() {
                "1-0" | "0-1" | "1/2-1/2" | "1/2" | "½-½" | "*" => self.is_closed = true,
                "+" | "=" | "+-" | "-+" | "+/-" | "-/+" | "+=" | "=+" | "+/=" | "=/+" | "±" => {}
                nag if nag.starts_with('$') => {}
                _ => self.add_move(word),
            }
        }
    }

    fn add_move(&mut self, word: &[u8]) {
        if self.movetext.len() + word.len() < MOVETEXT_LIMIT_BYTES {
            // `exd6e.p.` arrives as `exd6e`, because dots end a word.
            let is_en_passant = matches!(word, [.., b'3' | b'6', b'e']);
            self.movetext.extend_from_slice(&word[..word.len() - usize::from(is_en_passant)]);
            self.movetext.push(b' ');
        } else {
            self.defect = Some("its moves take more than 1 MiB");
        }
    }
}

pub struct Reader<'a> {
    input: Box<dyn BufRead + 'a>,
    line: Vec<u8>,
    /// The first unread byte of `line`.
    at: usize,
    line_number: u64,
    line_offset: u64,
}

impl<'a> Reader<'a> {
    pub fn new(input: impl BufRead + 'a) -> Self {
        Self { input: Box::new(input), line: Vec::new(), at: 0, line_number: 0, line_offset: 0 }
    }

    fn next_line(&mut self) -> io::Result<bool> {
        self.line_offset += self.line.len() as u64;
        self.line_number += 1;
        self.line.clear();
        self.at = 0;
        let limit = LINE_LIMIT_MIB << 20;
        if (&mut self.input).take(limit as u64).read_until(b'\n', &mut self.line)? == limit {
            let cause = format!("line {} is longer than {LINE_LIMIT_MIB} MiB", self.line_number);
            return Err(io::Error::new(ErrorKind::InvalidData, cause));
        }
        Ok(!self.line.is_empty())
    }

    fn next_game(&mut self) -> io::Result<Option<RawGame>> {
        let mut game = RawGame::default();
        let (mut in_comment, mut open_variations) = (false, 0_usize);
        while !game.is_closed && (self.at < self.line.len() || self.next_line()?) {
            let rest = &self.line[self.at..];
            if game.is_empty() {
                game.line = self.line_number;
                game.bytes.start = self.line_offset + self.at as u64;
            }
            let is_nested = in_comment || open_variations > 0;
            if self.at == 0 && starts_game(rest, is_nested, &game) {
                break;
            }
            let line_length = || memchr2(b'\r', b'\n', rest).map_or(rest.len(), |at| at + 1);
            self.at += match rest {
                _ if in_comment => {
                    let length = memchr(b'}', rest).map(|at| at + 1);
                    in_comment = length.is_none();
                    length.unwrap_or(rest.len())
                }
                [b'{', ..] => {
                    in_comment = true;
                    1
                }
                [b'(', ..] => {
                    open_variations += 1;
                    1
                }
                [b')', ..] if open_variations > 0 => {
                    open_variations -= 1;
                    1
                }
                [b';', ..] => line_length(),
                [b'%' | b'#', ..] if self.at == 0 => line_length(),
                [b'[', ..] if !game.movetext.is_empty() && is_tag(rest) => break,
                [b'[', ..] => {
                    let length = tag_length(rest);
                    game.add_tag(&rest[1..length]);
                    length
                }
                // A byte-order mark, also where files were joined; an ellipsis; a no-break space.
                [0xef, 0xbb, 0xbf, ..] | [0xe2, 0x80, 0xa6, ..] => 3,
                [0xc2, 0xa0, ..] => 2,
                [byte, ..] if is_filler(*byte) => 1,
                _ => {
                    let length =
                        1 + (1..rest.len()).take_while(|&at| !ends_word(&rest[at..])).count();
                    if open_variations == 0 {
                        game.add_word(&rest[..length]);
                    }
                    length
                }
            };
        }
        if in_comment {
            game.defect = Some("a comment is never closed");
        } else if open_variations > 0 {
            game.defect = Some("a variation is never closed");
        }
        game.bytes.end = self.line_offset + self.at as u64;
        Ok((game.is_closed || !game.is_empty()).then_some(game))
    }
}

impl Iterator for Reader<'_> {
    type Item = io::Result<RawGame>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_game().transpose()
    }
}

/// Whether `line` begins another game, although no result has closed `game`.
fn starts_game(line: &[u8], is_nested: bool, game: &RawGame) -> bool {
    match line {
        [b'1', b'.', rest @ ..] => {
            let is_blacks = matches!(rest.trim_ascii_start(), [b'.' | 0xe2, ..]);
            !is_nested && !is_blacks && !game.movetext.is_empty()
        }
        [b'[', ..] if is_nested => is_tag(line),
        _ => line.starts_with(b"[Event ") && game.tag("Event").is_some(),
    }
}

/// Tells `[White "A"]` from `[%clk 0:01]` or `[see below]`.
fn is_tag(text: &[u8]) -> bool {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let name_length = text[1..].iter().take_while(is_name).count();
    name_length > 0 && text[1 + name_length..].trim_ascii_start().starts_with(b"\"")
}

/// Through the first bracket that follows a closing quote, or else through the end of the line.
fn tag_length(text: &[u8]) -> usize {
    let closes = |&at: &usize| match text[at] {
        b']' => text[..at].trim_ascii_end().ends_with(b"\""),
        byte => matches!(byte, b'\r' | b'\n'),
    };
    (0..text.len()).find(closes).map_or(text.len(), |at| at + 1)
}

fn is_filler(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r' | b'.' | b',' | b'!' | b'?' | 0x1a)
}

fn ends_word(rest: &[u8]) -> bool {
    is_filler(rest[0])
        || matches!(rest, [b'{' | b'(' | b')' | b';' | b'$' | b'[', ..])
        || matches!(rest, [0xc2, 0xa0, ..] | [0xe2, 0x80, 0xa6, ..] | [0xef, 0xbb, 0xbf, ..])
}
