//! One line of a results file: an entry, with a version and a checksum around it.
//!
//! ```text
//! {"selfstab-results":1,"sum":"<16 hex digits>","entry":{...}}
//! ```
//!
//! A line stands alone, so files merge by concatenation. Its opening cannot occur inside an entry
//! (a JSON string escapes its quotes), so entries are found by that opening and not by line ends,
//! and a torn line never takes the next one with it. A line is pure ASCII. A script may have changed
//! its spaces or the order of its keys. Whatever else changes fails the checksum.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::answer::Heading;
use crate::ask::{Lesson, Revisions, Settled, Tally};

const OPENING: &str = "{\"selfstab-results\":";
const VERSION: u64 = 1;

/// One piece of finished work, with the methods that it rests on. Release 0.1.0 named none.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Entry {
    /// One value of the parameter that a cell minimizes.
    Value {
        key: String,
        about: String,
        value: i64,
        stabilizes: bool,
        by: Option<Revisions>,
        /// The counted work that it took.
        #[serde(default)]
        work: u64,
    },
    /// The first so many graphs of a cell that has many.
    Graphs { key: String, tally: Box<Tally>, by: Option<Revisions> },
    /// A finished cell, as the JSON of its row.
    Cell { key: String, row: Box<RawValue>, by: Option<Revisions> },
}

/// What an opening turned out to lead.
#[derive(Debug)]
pub(super) enum Found {
    Entry(Entry),
    /// Something torn or altered.
    Damaged,
    /// A sound line in a later version of the format.
    Later(u64),
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(rename = "selfstab-results")]
    version: u64,
    sum: &'a str,
    #[serde(borrow)]
    entry: &'a RawValue,
}

/// Writes the row under a key as selfstab would, unless that cell is of no interest.
pub(super) type Rewrite<'a> = &'a dyn Fn(&str, &RawValue) -> Option<Box<RawValue>>;

impl Envelope<'_> {
    /// What the line holds. Where the checksum does not fit as it stands, the entry is put back in
    /// the form in which it was written: no spaces, and its keys in the order of today's, which
    /// later releases only add to.
    fn open(&self, rewrite: Rewrite<'_>) -> Option<Found> {
        let fits = |entry: &str| self.sum == checksum(self.version, entry);
        let read = |entry: &str| match self.version {
            later @ 2.. => Found::Later(later),
            _ => serde_json::from_str(entry).map_or(Found::Damaged, Found::Entry),
        };
        if fits(self.entry.get()) {
            return Some(read(self.entry.get()));
        }
        let Ok(mut value) = serde_json::from_str(self.entry.get()) else {
            return Some(Found::Damaged);
        };
        if let Found::Entry(mut entry) = read(self.entry.get()) {
            if let Entry::Cell { key, row, .. } = &mut entry {
                *row = rewrite(key, row)?;
            }
            order_as(&mut value, &serde_json::to_value(entry).unwrap_or_default());
        }
        let restored = escape_to_ascii(&value.to_string());
        Some(if fits(&restored) { read(&restored) } else { Found::Damaged })
    }
}

/// Puts the keys of every object in `value` in the order that they have in `model`.
fn order_as(value: &mut Value, model: &Value) {
    match (value, model) {
        (Value::Object(fields), Value::Object(model)) => {
            for (key, model) in model {
                if let Some(mut field) = fields.shift_remove(key) {
                    order_as(&mut field, model);
                    fields.insert(key.clone(), field);
                }
            }
        }
        (Value::Array(items), Value::Array(model)) => {
            items.iter_mut().zip(model).for_each(|(item, model)| order_as(item, model));
        }
        _ => {}
    }
}

impl Entry {
    /// The entry for a `lesson` about the question under `key`, which `heading` describes.
    pub(crate) fn of_lesson(lesson: Lesson, key: &str, heading: &Heading) -> Self {
        let key = key.to_owned();
        match lesson {
            Lesson::Value(value, Settled { stabilizes, work }, by) => Self::Value {
                key,
                about: heading.describe(),
                value,
                stabilizes,
                by: Some(by),
                work,
            },
            Lesson::Graphs(tally) => Self::Graphs { key, tally, by: Some(Revisions::general()) },
        }
    }

    /// Its lesson, given that it rests on the methods `by`; or else the row of its finished cell.
    pub(crate) fn lesson(self, by: Revisions) -> Result<Lesson, Box<RawValue>> {
        match self {
            Self::Value { value, stabilizes, work, .. } => {
                Ok(Lesson::Value(value, Settled { stabilizes, work }, by))
            }
            Self::Graphs { tally, .. } => Ok(Lesson::Graphs(tally)),
            Self::Cell { row, .. } => Err(row),
        }
    }

    /// The entry's line, with its line end.
    pub(super) fn to_line(&self) -> String {
        let json = serde_json::to_string(self).expect("an entry has only string keys");
        seal(VERSION, &escape_to_ascii(&json))
    }
}

fn seal(version: u64, entry: &str) -> String {
    format!("{OPENING}{version},\"sum\":\"{}\",\"entry\":{entry}}}\n", checksum(version, entry))
}

fn checksum(version: u64, entry: &str) -> String {
    digest(&[version.to_string().as_str(), entry], 8)
}

/// The first `bytes` of the SHA-256 of `parts`, each followed by a line feed, in hexadecimal.
pub(crate) fn digest(parts: &[&str], bytes: usize) -> String {
    let hash =
        parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update("\n"));
    hash.finalize()[..bytes].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Outside its strings JSON is ASCII already, and inside them any character may be escaped.
fn escape_to_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(char::from(byte)),
            _ => write!(ascii, "\\u{unit:04x}").expect("a string takes any text"),
        }
    }
    ascii
}

/// `text` without the blanks around it. Among those are the byte order mark of a file that was joined
/// to another, and the zeros that a crash can leave.
fn trimmed(text: &str) -> &str {
    text.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{feff}'))
}

/// Everything on one line of a file: more than one thing where a torn line ran into the next.
pub(super) fn read(line: &[u8], rewrite: Rewrite<'_>) -> Vec<Found> {
    let text = String::from_utf8_lossy(line);
    let mut cuts: Vec<usize> = text.match_indices(OPENING).map(|(start, _)| start).collect();
    cuts.insert(0, 0);
    cuts.push(text.len());
    let pieces = cuts.windows(2).map(|cut| trimmed(&text[cut[0]..cut[1]]));
    pieces.filter(|piece| !piece.is_empty()).filter_map(|piece| unseal(piece, rewrite)).collect()
}

fn unseal(piece: &str, rewrite: Rewrite<'_>) -> Option<Found> {
    // Whatever follows the closing brace is the start of another torn line.
    match serde_json::Deserializer::from_str(piece).into_iter::<Envelope<'_>>().next() {
        Some(Ok(line)) => line.open(rewrite),
        _ => Some(Found::Damaged),
    }
}

/// Whether `line` may hold an entry with this key.
pub(super) fn mentions(line: &[u8], key: &str) -> bool {
    String::from_utf8_lossy(line).contains(key)
}

/// Whether a file that starts with `head` is a results file: at least half of its lines have the
/// version's key. Blank lines, and lines torn within the opening, count for neither side.
pub(super) fn is_results(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let lines = text.split(['\n', '\r']).map(trimmed).filter(|line| !OPENING.starts_with(line));
    let (ours, others): (Vec<_>, Vec<_>) =
        lines.partition(|line| line.contains(&OPENING[1..OPENING.len() - 1]));
    let only_zeros = !head.is_empty() && head.iter().all(|&byte| byte == 0);
    ours.len() >= others.len() && !only_zeros
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &[u8]) -> Vec<Found> {
        super::read(line, &|_, _| None)
    }

    fn line(value: i64) -> String {
        let (key, about) = ("0f".into(), "é 𝑘 {\"selfstab-results\":".into());
        Entry::Value { key, about, value, stabilizes: false, by: None, work: 0 }.to_line()
    }

    fn values(bytes: &[u8]) -> Vec<(i64, bool)> {
        let value = |found| match found {
            Found::Entry(Entry::Value { value, stabilizes, .. }) => Some((value, stabilizes)),
            _ => None,
        };
        bytes.split(|&byte| byte == b'\n').flat_map(read).filter_map(value).collect()
    }

    #[test]
    fn a_line_torn_anywhere_spares_its_neighbours() {
        let torn = line(2);
        for length in 0..torn.len() - 1 {
            let file = [line(1).as_str(), &torn[..length], &line(3)].concat();
            assert_eq!(values(file.as_bytes()), [(1, false), (3, false)], "{file}");
            assert!(is_results(&torn.as_bytes()[..length]));
        }
    }

    #[test]
    fn no_flipped_bit_changes_an_entry() {
        let sound = line(12).into_bytes();
        for bit in 0..8 * (sound.len() - 1) {
            let mut damaged = sound.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            for found in read(&damaged) {
                let is_same = matches!(&found, Found::Entry(entry) if entry.to_line() == line(12));
                assert!(is_same || matches!(found, Found::Damaged), "bit {bit}");
            }
        }
    }

    #[test]
    fn spaces_between_fields_change_nothing() {
        assert_eq!(values(line(1).replace(",\"", ", \"").as_bytes()), [(1, false)]);
    }

    #[test]
    fn files_with_byte_order_marks_join() {
        let marked = |value| format!("\u{feff}{}", line(value).replace('\n', "\r\n"));
        let file = [marked(1), marked(2), marked(3)].concat().into_bytes();
        assert!(is_results(&file));
        assert_eq!(values(&file), [(1, false), (2, false), (3, false)]);
    }

    #[test]
    fn a_later_version_is_told_from_damage() {
        assert!(matches!(read(seal(2, "[]").as_bytes())[..], [Found::Later(2)]));
    }

    #[test]
    fn other_files_are_not_results() {
        let quoting = format!("# Notes\nA line looks like this:\n{}", line(1));
        for foreign in ["n,l\n3,2\n", "{\n}\n", "{\"rows\": []}", "結果", "\0\0\0", &quoting] {
            assert!(!is_results(foreign.as_bytes()), "{foreign}");
        }
    }
}
