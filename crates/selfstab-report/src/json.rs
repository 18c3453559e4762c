//! JSON documents: their envelope, their layout, and the stored form of the shared vocabulary.
//!
//! A result is a thin wrapper round a record whose fields are its document's, so reading a
//! document gives back the very result. Public types implement no serde trait: [`Json`] does.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use selfstab_base::{Error, Fail, Limit, Named, by_name};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::ser::Formatter;

use crate::VERSION;

/// The `format` of every document written.
const FORMAT: u64 = 1;

/// `record` as a document, ending in a newline.
pub fn write(record: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, LinePerRow::default());
    Document(record).serialize(&mut serializer).expect("records have only text as keys");
    bytes.push(b'\n');
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// The document of the `record` of `result`. It lets a macro take a closure without naming its type.
pub fn write_with<'a, T, R: Serialize>(result: &'a T, record: impl Fn(&'a T) -> R) -> String {
    write(&record(result))
}

/// The record in a document. Fields that it does not know are ignored.
pub fn read<T: DeserializeOwned>(document: &str) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let document = document.trim_start_matches('\u{feff}');
    let Header { format } = serde_json::from_str(document).map_err(malformed)?;
    if format != FORMAT {
        return Err(Error::input(format!(
            "the document has format {format}, and selfstab {VERSION} reads format {FORMAT}"
        )));
    }
    serde_json::from_str(document).map_err(malformed)
}

/// The refusal of a document that is not the result that it should be.
pub fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("not a selfstab result of this kind: {cause}"))
}

/// A record, written after the `format` and the product's `version`.
pub struct Document<'a, T>(pub &'a T);

impl<T: Serialize> Serialize for Document<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Envelope<'a, T> {
            format: u64,
            version: &'a str,
            #[serde(flatten)]
            record: &'a T,
        }
        Envelope { format: FORMAT, version: VERSION, record: self.0 }.serialize(serializer)
    }
}

/// A public value, as a field of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Json<T>(pub T);

impl<T: Named> Serialize for Json<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        by_name::serialize(&self.0, serializer)
    }
}

impl<'de, T: Named> Deserialize<'de> for Json<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        by_name::deserialize(deserializer).map(Json)
    }
}

/// A limit, as a field of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JsonLimit(pub Limit);

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum LimitRecord {
    Timeout {
        message: String,
    },
    Interrupted {
        message: String,
    },
    Memory {
        message: String,
        needed: String,
        allowed: String,
    },
    /// A question that the method does not cover has this kind too, and says what is `unsupported`.
    Size {
        message: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        unsupported: Option<String>,
    },
}

impl Serialize for JsonLimit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let message = self.0.to_string();
        let record = match self.0 {
            Limit::Timeout => LimitRecord::Timeout { message },
            Limit::Interrupted => LimitRecord::Interrupted { message },
            Limit::Memory { needed, allowed } => {
                let (needed, allowed) = (needed.to_string(), allowed.to_string());
                LimitRecord::Memory { message, needed, allowed }
            }
            Limit::Unsupported(what) => {
                LimitRecord::Size { message, unsupported: Some(what.to_owned()) }
            }
            _ => LimitRecord::Size { message, unsupported: None },
        };
        record.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for JsonLimit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = |text: String| text.parse().map_err(D::Error::custom);
        Ok(Self(match LimitRecord::deserialize(deserializer)? {
            LimitRecord::Timeout { .. } => Limit::Timeout,
            LimitRecord::Interrupted { .. } => Limit::Interrupted,
            LimitRecord::Memory { needed, allowed, .. } => {
                Limit::Memory { needed: bytes(needed)?, allowed: bytes(allowed)? }
            }
            LimitRecord::Size { unsupported: Some(what), .. } => Limit::Unsupported(intern(what)),
            LimitRecord::Size { message, unsupported: None } => Limit::Size(intern(message)),
        }))
    }
}

/// Keeps one copy of `message` for good. They are few: fixed limits, some with the line of a file.
pub fn intern(message: String) -> &'static str {
    static KEPT: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let message = kept.get(message.as_str()).copied().unwrap_or_else(|| message.leak());
    kept.insert(message);
    message
}

/// A line for each field and for each state or row, so that a trace can be read and compared.
#[derive(Default)]
struct LinePerRow {
    /// How many objects and arrays are open.
    depth: usize,
    /// How many of them are an array or lie within one. All but the first stay on one line.
    listed: usize,
    /// Whether the last one opened has had a line break.
    spans_lines: bool,
}

impl LinePerRow {
    fn break_line(&mut self, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
        self.spans_lines = true;
        write!(out, "\n{:1$}", "", 2 * self.depth)
    }

    fn begin(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        if self.listed == 1 {
            self.break_line(out)?;
        }
        self.depth += 1;
        self.listed += usize::from(self.listed > 0 || bracket == b"[");
        self.spans_lines = false;
        out.write_all(bracket)
    }

    fn end(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        (self.depth, self.listed) = (self.depth - 1, self.listed.saturating_sub(1));
        if self.spans_lines && self.listed == 0 {
            self.break_line(out)?;
        }
        self.spans_lines = true;
        out.write_all(bracket)
    }
}

impl Formatter for LinePerRow {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, b"}")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if self.listed > 0 {
            return out.write_all(if first { b"" } else { b", " });
        }
        out.write_all(if first { b"" } else { b"," })?;
        self.break_line(out)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn lays_out_a_row_a_line() {
        let record = json!({"k": [3, 4], "none": {}, "rows": [{"a": [[1]], "b": 2}, [5]]});
        let expected = format!(
            "{{\n  \"format\": 1,\n  \"version\": \"{VERSION}\",\n  \"k\": [3,4],\n  \"none\": {{}},\n  \
             \"rows\": [\n    {{\"a\": [[1]], \"b\": 2}},\n    [5]\n  ]\n}}\n"
        );
        assert_eq!(write(&record), expected);
    }

    #[test]
    fn refuses_other_formats_and_foreign_documents() {
        let refusal = |text| read::<Value>(text).unwrap_err().to_string();
        assert!(refusal(r#"{"format": 2}"#).contains("has format 2"));
        assert!(refusal(r#"{"name": "x"}"#).contains("missing field `format`"));
    }

    #[test]
    fn every_limit_survives_a_round_trip() {
        let memory = Limit::Memory { needed: u64::MAX, allowed: 7 };
        for limit in [
            Limit::Timeout,
            Limit::Interrupted,
            memory,
            Limit::Size("too wide"),
            Limit::Unsupported("a graph"),
        ] {
            let text = serde_json::to_string(&JsonLimit(limit)).unwrap();
            assert_eq!(serde_json::from_str::<JsonLimit>(&text).unwrap().0, limit);
        }
    }
}
