//! One game as it was read: its tags and main line, not yet checked against a board.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use shakmaty::{Chess, KnownOutcome, Position};

use super::result::read_result;
use super::tag::legible;
use crate::StartPosition;
use crate::text::excerpt;

/// Many times the longest game that the fifty-move rule allows.
const MOVETEXT_LIMIT_BYTES: usize = 1 << 20;
const COMMENTS_LIMIT_MIB: usize = 4;
const TAG_LIMIT: usize = 1000;
/// What programs write in the `Variant` tag of this game, in lower case and letters only.
const OWN_VARIANTS: [&str; 9] = [
    "",
    "normal",
    "standard",
    "chess",
    "fromposition",
    "capture",
    "capturechess",
    "forcedcapture",
    "forcedcapturechess",
];

#[derive(Debug, Default)]
pub struct RawGame {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// Where it lies in the stream.
    pub bytes: Range<u64>,
    /// Whether a result closed it.
    pub is_closed: bool,
    /// Why some of its text could not be read.
    pub defect: Option<String>,
    /// Whether a tag or a kept comment has bytes that are not UTF-8, which it shows as `\xfc`.
    pub has_foreign_bytes: bool,
    /// Why its moves cannot be judged from the position that its tags seem to give.
    pub(super) unknown_start: Option<String>,
    pub(super) tags: Vec<(String, String)>,
    /// The number in front of its first move.
    pub(super) first_number: Option<u32>,
    /// If they are kept: the main line's comments before the first move, and then after each move.
    pub comments: Vec<Vec<String>>,
    comment_bytes: usize,
    /// The result that closed it.
    closing: Option<KnownOutcome>,
    /// Each move, followed by a space.
    movetext: Vec<u8>,
    plies: usize,
}

impl RawGame {
    pub fn tag(&self, name: &str) -> Option<&str> {
        let found = self.tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// The number that this arbiter gave it, by which it is known everywhere.
    pub fn own_number(&self) -> Option<u64> {
        self.tag("Ending").and(self.tag("Round"))?.parse().ok()
    }

    /// From its tag, or else from the result after its moves.
    pub fn outcome(&self) -> Option<KnownOutcome> {
        self.tag("Result").and_then(read_result).or(self.closing)
    }

    /// Equal for games with the same start, moves and ending.
    pub fn fingerprint(&self) -> u64 {
        let course = (["FEN", "Result", "Ending"].map(|name| self.tag(name)), &self.movetext);
        BuildHasherDefault::<DefaultHasher>::default().hash_one(course)
    }

    pub fn tags(&self) -> &[(String, String)] {
        &self.tags
    }

    pub fn has_tags(&self) -> bool {
        !self.tags.is_empty()
    }

    /// The position in which its moves begin, or why that is not known.
    pub fn start(&self) -> Result<Chess, String> {
        if let Some(variant) = self.tag("Variant") {
            let letters = variant.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
            if !OWN_VARIANTS.contains(&letters.as_str()) {
                return Err(format!("its Variant tag names another game, {:?}", excerpt(variant)));
            }
        }
        if let Some(cause) = &self.unknown_start {
            return Err(cause.clone());
        }
        let position = self.tag("FEN").map_or(Ok(StartPosition::default()), str::parse);
        let position = position.map_err(|cause| format!("its FEN tag: {cause}"))?.0;
        // Programs number the moves after a FEN as they like.
        let number = self.first_number.filter(|_| self.has_moves() && self.tag("FEN").is_none());
        match number.filter(|&number| number != position.fullmoves().get()) {
            Some(number) => Err(format!("it begins at move {number}, but has no FEN tag")),
            None => Ok(position),
        }
    }

    pub fn moves(&self) -> impl Iterator<Item = &[u8]> {
        self.movetext.split(|&byte| byte == b' ').filter(|word| !word.is_empty())
    }

    pub(super) fn has_moves(&self) -> bool {
        !self.movetext.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.has_tags() && !self.has_moves() && self.defect.is_none()
    }

    pub(super) fn begin_comment(&mut self) {
        self.comments.resize_with(self.plies + 1, Vec::new);
        if self.has_room_for_comment(size_of::<String>()) {
            self.comments[self.plies].push(String::new());
        }
    }

    /// Adds a line of the comment that was begun last.
    pub(super) fn extend_comment(&mut self, line: &[u8]) {
        self.has_foreign_bytes |= str::from_utf8(line).is_err();
        if self.has_room_for_comment(line.len())
            && let Some(comment) = self.comments.last_mut().and_then(|it| it.last_mut())
        {
            let words = stats::text::clean(&legible(line));
            comment.extend((!comment.is_empty() && !words.is_empty()).then_some(' '));
            *comment += &words;
        }
    }

    fn has_room_for_comment(&mut self, bytes: usize) -> bool {
        self.comment_bytes += bytes;
        let has_room = self.comment_bytes <= COMMENTS_LIMIT_MIB << 20;
        if !has_room {
            self.defect = Some(format!("its comments take more than {COMMENTS_LIMIT_MIB} MiB"));
        }
        has_room
    }

    pub(super) fn add_tag(&mut self, tag: (String, String)) {
        if self.tags.is_empty() {
            // Those above the tags are about the file, or about the game before.
            self.comments.clear();
        }
        if self.tags.len() < TAG_LIMIT {
            self.tags.push(tag);
        } else {
            self.defect = Some(format!("it has more than {TAG_LIMIT} tags"));
        }
    }

    pub(super) fn add_malformed_tag(&mut self, text: &[u8], line: u64) {
        let text = String::from_utf8_lossy(text);
        let cause =
            format!("line {line}, {}, is no tag of the form [Name \"value\"]", excerpt(&text));
        let mut words = text.split(|letter: char| !letter.is_alphabetic());
        if words.any(|word| ["FEN", "Variant"].iter().any(|it| word.eq_ignore_ascii_case(it))) {
            self.unknown_start = Some(cause.clone());
        }
        self.defect.get_or_insert(cause);
    }

    pub(super) fn add_word(&mut self, word: &[u8]) {
        if word.first().is_some_and(u8::is_ascii_alphabetic) {
            // The pieces of `e.p.`, and the mark of a novelty.
            if !matches!(word, b"e" | b"p" | b"ep" | b"N") {
                self.add_move(word);
            }
        } else if !word.iter().all(u8::is_ascii_digit) {
            let text = String::from_utf8_lossy(word).replace(['–', '—'], "-");
            self.closing = read_result(&text);
            match text.as_str() {
                _ if self.closing.is_some() || text == "*" => self.is_closed = true,
                "+" | "=" | "+-" | "-+" | "+/-" | "-/+" | "+=" | "=+" | "+/=" | "=/+" | "±" => {}
                nag if nag.starts_with('$') && word[1..].iter().all(u8::is_ascii_digit) => {}
                _ => self.add_move(word),
            }
        } else if !self.has_moves() {
            self.first_number = String::from_utf8_lossy(word).parse().ok();
        }
    }

    fn add_move(&mut self, word: &[u8]) {
        if self.movetext.len() + word.len() < MOVETEXT_LIMIT_BYTES {
            // `exd6e.p.` arrives as `exd6e`, because dots end a word.
            let is_en_passant = matches!(word, [.., b'3' | b'6', b'e']);
            self.movetext.extend_from_slice(&word[..word.len() - usize::from(is_en_passant)]);
            self.movetext.push(b' ');
            self.plies += 1;
        } else {
            self.defect = Some("its moves take more than 1 MiB".to_owned());
        }
    }
}
