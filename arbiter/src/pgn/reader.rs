//! Splits a stream into games.
//!
//! The pgn-reader crate drops words that it cannot read and lets an open comment swallow the games
//! after it. An audit has to report both, so the splitting is done here.

use std::io::{self, BufRead, ErrorKind};

use memchr::{memchr, memchr2};

use super::result::decimal_draw;
use super::{RawGame, tag};

const LINE_LIMIT_MIB: usize = 16;
/// A second one of these begins another game.
const IDENTIFYING_TAGS: [&str; 4] = ["Event", "White", "Black", "FEN"];

pub struct Reader<'a> {
    /// Off at first, since most readers need none.
    pub keeps_comments: bool,
    input: Box<dyn BufRead + 'a>,
    line: Vec<u8>,
    /// The first unread byte of `line`.
    at: usize,
    line_number: u64,
    line_offset: u64,
    /// Tags that were read before it was clear that they belong to the next game.
    begun: RawGame,
}

/// The place from which a game's tags may turn out to be the next game's.
struct Boundary {
    tags_before: usize,
    line: u64,
    offset: u64,
}

impl<'a> Reader<'a> {
    pub fn new(input: impl BufRead + 'a) -> Self {
        let (input, line, begun) = (Box::new(input), Vec::new(), RawGame::default());
        Self { keeps_comments: false, input, line, at: 0, line_number: 0, line_offset: 0, begun }
    }

    /// A line ends in LF, CRLF or CR.
    fn next_line(&mut self) -> io::Result<bool> {
        self.line_offset += self.line.len() as u64;
        self.line_number += 1;
        self.line.clear();
        self.at = 0;
        while self.line.last() != Some(&b'\n') {
            let buffer = self.input.fill_buf()?;
            let length = match self.line.last() {
                Some(b'\r') => usize::from(buffer.starts_with(b"\n")),
                _ => memchr2(b'\r', b'\n', buffer).map_or(buffer.len(), |at| at + 1),
            };
            if length == 0 {
                break;
            }
            self.line.extend_from_slice(&buffer[..length]);
            self.input.consume(length);
            if self.line.len() > LINE_LIMIT_MIB << 20 {
                let cause =
                    format!("line {} is longer than {LINE_LIMIT_MIB} MiB", self.line_number);
                return Err(io::Error::new(ErrorKind::InvalidData, cause));
            }
        }
        Ok(!self.line.is_empty())
    }

    fn offset(&self) -> u64 {
        self.line_offset + self.at as u64
    }

    fn next_game(&mut self) -> io::Result<Option<RawGame>> {
        let mut game = std::mem::take(&mut self.begun);
        let (mut in_comment, mut open_variations) = (false, 0_usize);
        let (earlier_line, mut after_blank_line) = (self.line_number, None);
        while !game.is_closed && (self.at < self.line.len() || self.next_line()?) {
            let rest = &self.line[self.at..];
            if game.is_empty() {
                (game.line, game.bytes.start) = (self.line_number, self.offset());
            }
            let is_nested = in_comment || open_variations > 0;
            if self.at == 0 && starts_game(rest, is_nested, &game) {
                break;
            }
            if self.at == 0 && game.has_tags() && rest.trim_ascii().is_empty() {
                let (line, offset) = (self.line_number + 1, self.offset() + rest.len() as u64);
                after_blank_line = Some(Boundary { tags_before: game.tags.len(), line, offset });
            }
            let keeps_comment = self.keeps_comments && open_variations == 0;
            self.at += match rest {
                _ if in_comment => {
                    let end = memchr(b'}', rest);
                    in_comment = end.is_none();
                    if keeps_comment {
                        game.extend_comment(&rest[..end.unwrap_or(rest.len())]);
                    }
                    end.map_or(rest.len(), |at| at + 1)
                }
                [b'{', ..] => {
                    if keeps_comment {
                        game.begin_comment();
                    }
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
                [b';', comment @ ..] => {
                    if keeps_comment {
                        game.begin_comment();
                        game.extend_comment(comment);
                    }
                    rest.len()
                }
                [b'%', ..] if self.at == 0 => rest.len(),
                [b'#', ..] if self.at == 0 && !(game.has_moves() && has_move_number(rest)) => {
                    rest.len()
                }
                // ChessBase's mark for a diagram.
                [b'[', b'#', b']', ..] => 3,
                [b'[', ..] if game.has_moves() && tag::opens(rest) => break,
                _ if !game.has_moves() && (rest[0] == b'[' || self.lacks_its_bracket()) => {
                    let length = tag::length(rest);
                    game.has_foreign_bytes |= str::from_utf8(&rest[..length]).is_err();
                    match tag::read(&rest[..length]) {
                        Some((name, _)) if is_repeated(&name, &game) => {
                            return Ok(Some(self.split(game, &name, after_blank_line)));
                        }
                        Some(tag) => game.add_tag(tag),
                        None => game.add_malformed_tag(&rest[..length], self.line_number),
                    }
                    length
                }
                // A byte-order mark, also where files were joined; an ellipsis; a no-break space.
                [0xef, 0xbb, 0xbf, ..] | [0xe2, 0x80, 0xa6, ..] => 3,
                [0xc2, 0xa0, ..] => 2,
                [byte, ..] if is_filler(*byte) => 1,
                _ => {
                    let length = decimal_draw(rest).unwrap_or_else(|| {
                        1 + (1..rest.len()).take_while(|&at| !ends_word(&rest[at..])).count()
                    });
                    if open_variations == 0 {
                        game.add_word(&rest[..length]);
                    }
                    length
                }
            };
        }
        if in_comment {
            game.defect = Some("a comment is never closed".to_owned());
        } else if open_variations > 0 {
            game.defect = Some("a variation is never closed".to_owned());
        }
        let is_headed = game.first_number.is_some() || game.tags.len() > 1;
        if game.line == earlier_line && game.has_moves() && !is_headed {
            game.unknown_start = Some("moves follow the end of a game on its line".to_owned());
        }
        game.bytes.end = self.offset();
        Ok((game.is_closed || !game.is_empty()).then_some(game))
    }

    /// Whether the line reads `Name "value"]`.
    fn lacks_its_bracket(&self) -> bool {
        let line = self.line.trim_ascii_end();
        self.at == 0 && line.ends_with(b"\"]") && !line.contains(&b'[')
    }

    /// Ends a game that has no moves, at the blank line if `repeated` came before that.
    fn split(&mut self, mut game: RawGame, repeated: &str, blank: Option<Boundary>) -> RawGame {
        let is_before = |blank: &Boundary| {
            game.tags[blank.tags_before..].iter().all(|(name, _)| name != repeated)
        };
        game.bytes.end = self.offset();
        if let Some(Boundary { tags_before, line, offset }) = blank.filter(is_before) {
            self.begun.tags = game.tags.split_off(tags_before);
            (self.begun.line, self.begun.bytes.start, game.bytes.end) = (line, offset, offset);
        }
        game
    }
}

impl Iterator for Reader<'_> {
    type Item = io::Result<RawGame>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_game().transpose()
    }
}

fn is_repeated(name: &str, game: &RawGame) -> bool {
    IDENTIFYING_TAGS.contains(&name) && game.tag(name).is_some()
}

/// Whether `line` begins another game, although no result has closed `game`.
fn starts_game(line: &[u8], is_nested: bool, game: &RawGame) -> bool {
    match line {
        [b'1', b'.', rest @ ..] => {
            let is_blacks = matches!(rest.trim_ascii_start(), [b'.' | 0xe2, ..]);
            !is_nested && !is_blacks && game.has_moves()
        }
        [b'[', ..] if is_nested => tag::opens(line),
        [b'[', b'A'..=b'Z', ..] => game.has_moves(),
        _ => false,
    }
}

fn has_move_number(line: &[u8]) -> bool {
    line.windows(2).any(|pair| matches!(pair, [b'0'..=b'9', b'.']))
}

fn is_filler(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r' | b'.' | b',' | b'!' | b'?' | 0x1a)
}

fn ends_word(rest: &[u8]) -> bool {
    is_filler(rest[0])
        || matches!(rest, [b'{' | b'(' | b')' | b';' | b'$' | b'[', ..])
        || matches!(rest, [0xc2, 0xa0, ..] | [0xe2, 0x80, 0xa6, ..] | [0xef, 0xbb, 0xbf, ..])
}
