//! Words and numbers from text, at the speed that large meshes need. `fast-float2` converts the digits.
//!
//! `#` starts a comment. A number may have a decimal comma, and lines may end in any of the three usual ways.

use std::fmt::Display;
use std::ops::Range;

use glam::DVec3;

use crate::formats::Parsed;

const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// A cursor in a range of a file's text.
#[derive(Clone)]
pub struct Scanner<'a> {
    /// The text from the start of the file, so that lines can be counted, to the end of the range.
    text: &'a [u8],
    start: usize,
    at: usize,
    /// Whether any number in the range has a decimal point. It is computed at the first ambiguous comma.
    has_decimal_points: Option<bool>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], range: Range<usize>) -> Self {
        Self { text: &text[..range.end], start: range.start, at: range.start, has_decimal_points: None }
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    /// Prefixes `cause` with the current line number.
    #[cold]
    pub fn fault(&self, cause: impl Display) -> String {
        let before = &self.text[..self.at];
        let line_ends = [b'\n', b'\r'].map(|end| memchr::memchr_iter(end, before).count());
        format!("line {}: {cause}", 1 + if line_ends[0] > 0 { line_ends[0] } else { line_ends[1] })
    }

    /// Moves to the next word of this line, or of its continuation after a backslash; false if there is none.
    #[inline]
    pub fn more_on_line(&mut self) -> bool {
        loop {
            match &self.text[self.at..] {
                [] | [b'\n' | b'\r' | b'#', ..] => return false,
                [0..=b' ', ..] => self.at += 1,
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'\\', b'\r' | b'\n', ..] | [0xC2, 0xA0, ..] => self.at += 2,
                _ => return true,
            }
        }
    }

    /// Moves to the next word on any line; false if there is none.
    #[inline]
    pub fn more(&mut self) -> bool {
        while !self.more_on_line() {
            match self.text.get(self.at) {
                None => return false,
                Some(b'#') => self.skip_line(),
                Some(_) => self.at += 1,
            }
        }
        true
    }

    /// Moves to the end of this line.
    #[inline]
    pub fn skip_line(&mut self) {
        let rest = &self.text[self.at..];
        if !matches!(rest, [b'\n' | b'\r', ..]) {
            self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        }
    }

    /// Consumes `byte` if it comes next, and returns whether it did.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.text.get(self.at) == Some(&byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn word_ends_at(&self, at: usize) -> bool {
        let rest = &self.text[at..];
        matches!(rest, [] | [0..=b' ' | b'#', ..] | [b'\\', b'\r' | b'\n', ..]) || rest.starts_with(NO_BREAK_SPACE)
    }

    /// Takes the word that starts here.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        let start = self.at;
        while !self.word_ends_at(self.at) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// Takes the next word, on any line.
    #[inline]
    pub fn next_word(&mut self) -> Option<&'a [u8]> {
        self.more().then(|| self.word())
    }

    /// The next word and its line, if there is anything left.
    pub fn leftover(&mut self) -> Option<String> {
        self.next_word().map(|word| self.fault(quote(word)))
    }

    /// Takes the digits that start here, with their sign. Very long numbers saturate.
    #[inline]
    pub fn integer(&mut self) -> Option<i64> {
        let negative = self.eat(b'-');
        let (start, mut value) = (self.at, 0i64);
        while let Some(digit @ b'0'..=b'9') = self.text.get(self.at) {
            value = value.min(i64::MAX / 16) * 10 + i64::from(digit - b'0');
            self.at += 1;
        }
        (self.at > start).then_some(if negative { -value } else { value })
    }

    /// Takes the word that starts here as a number, which may be NaN or infinite.
    #[inline]
    pub fn number(&mut self) -> Parsed<f64> {
        let rest = &self.text[self.at..];
        match fast_float2::parse_partial(rest) {
            Ok((value, length)) if rest.get(length) != Some(&b'#') && self.word_ends_at(self.at + length) => {
                self.at += length;
                Ok(value)
            }
            _ => self.windows_non_number().map_or_else(|| self.localised_number(), Ok),
        }
    }

    /// Takes NaN or infinity as the C libraries of Windows print them, such as `-1.#IND00` or `-nan(ind)`.
    #[cold]
    fn windows_non_number(&mut self) -> Option<f64> {
        const SPELLINGS: [(&str, f64); 5] = [
            ("1.#INF", f64::INFINITY),
            ("1.#IND", f64::NAN),
            ("1.#QNAN", f64::NAN),
            ("1.#SNAN", f64::NAN),
            ("nan(", f64::NAN),
        ];
        let mut after = self.clone();
        let sign = if after.eat(b'-') { -1.0 } else { 1.0 };
        let (start, value) = SPELLINGS.iter().find(|(start, _)| self.text[after.at..].starts_with(start.as_bytes()))?;
        self.at = after.at + start.len();
        self.word();
        Some(sign * value)
    }

    /// Takes three numbers from this line. `what` names them in an error.
    #[inline]
    pub fn vector(&mut self, what: &str) -> Parsed<DVec3> {
        let mut vector = DVec3::ZERO;
        for axis in 0..3 {
            if !self.more_on_line() {
                return Err(self.fault(format_args!("{what} needs three numbers, but has {axis}")));
            }
            vector[axis] = self.number()?;
        }
        Ok(vector)
    }

    /// Takes a vertex's coordinates, which must be finite as `f32`.
    #[inline]
    pub fn position(&mut self) -> Parsed<DVec3> {
        let position = self.vector("a vertex")?;
        if position.as_vec3().is_finite() {
            Ok(position)
        } else {
            Err(self.fault("a vertex must have finite coordinates"))
        }
    }

    /// Takes what is left of this line as a name, which may hold spaces and `#`, up to any comment.
    pub fn rest_of_line(&mut self) -> String {
        let start = self.at;
        self.skip_line();
        let rest = String::from_utf8_lossy(&self.text[start..self.at]);
        rest.split(" # ").next().unwrap_or_default().trim().into()
    }

    #[cold]
    fn localised_number(&mut self) -> Parsed<f64> {
        let word = String::from_utf8_lossy(self.word());
        let plain = word.replace('−', "-");
        let value = plain.replacen(',', ".", 1).parse().ok().filter(|_| !word.ends_with(','));
        let Some(value) = value else {
            let advice = if word.contains([',', ';']) {
                "; put only spaces between numbers, and do not group digits"
            } else {
                ""
            };
            return Err(self.fault(format_args!("{} is not a number{advice}", quote(word.as_bytes()))));
        };
        if could_group_thousands(&plain) && self.has_decimal_points() {
            return Err(self.fault(format_args!(
                "the comma in `{word}` is ambiguous, as other numbers have a decimal point; write {} or {value}",
                plain.replace(',', "")
            )));
        }
        Ok(value)
    }

    fn has_decimal_points(&mut self) -> bool {
        let mut words = Self::new(self.text, self.start..self.text.len());
        *self.has_decimal_points.get_or_insert_with(|| {
            std::iter::from_fn(|| words.next_word())
                .any(|word| word.contains(&b'.') && fast_float2::parse::<f64, _>(word).is_ok())
        })
    }
}

fn could_group_thousands(number: &str) -> bool {
    let Some((whole, fraction)) = number.trim_start_matches(['-', '+']).split_once(',') else { return false };
    (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3
}

/// Quotes a word for a message, keeping it short and printable even if it comes from a binary file.
pub fn quote(word: &[u8]) -> String {
    const LONGEST: usize = 32;
    let shown = String::from_utf8_lossy(&word[..word.len().min(LONGEST)]).replace(char::is_control, "?");
    format!("`{shown}{}`", if word.len() > LONGEST { "…" } else { "" })
}

/// Splits the text from `start` on into ranges of whole lines, to be parsed in parallel.
pub fn line_ranges(text: &[u8], mut start: usize) -> impl Iterator<Item = Range<usize>> {
    const RANGE_BYTES: usize = 128 << 10;
    let is_continued = |end: usize| matches!(text[..end], [.., b'\\'] | [.., b'\\', b'\r']);
    std::iter::from_fn(move || {
        let earliest = text.len().min(start + RANGE_BYTES);
        let mut ends = memchr::memchr2_iter(b'\n', b'\r', &text[earliest..]).map(|found| earliest + found);
        let end = ends.find(|&end| !is_continued(end)).unwrap_or(text.len());
        (start < end).then(|| std::mem::replace(&mut start, end)..end)
    })
}
