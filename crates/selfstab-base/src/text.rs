//! The one place where bytes become text.
//!
//! encoding_rs decodes, and follows a byte order mark; chardetng names the encoding of a file that
//! has none. What they do not read is refused.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub use crate::error::one_line;
use crate::{Error, Fail};

/// The text of the file at `path`, or `too_long` if it has over `max_bytes`. Errors name the file.
pub fn read(path: &Path, max_bytes: u64, too_long: Error) -> Result<String, Error> {
    read_from(File::open(path).map_err(|cause| Error::io(path, &cause))?, path, max_bytes, too_long)
}

/// The text from `reader`, or `too_long` if it has over `max_bytes`. Errors call the reader `path`.
pub fn read_from(
    reader: impl Read,
    path: &Path,
    max_bytes: u64,
    too_long: Error,
) -> Result<String, Error> {
    read_with(decode, reader, path, max_bytes, too_long)
}

/// As [`read`], for a long JSON document. JSON is Unicode, so it is spared the detector, which is slow.
pub fn read_json(path: &Path, max_bytes: u64, too_long: Error) -> Result<String, Error> {
    let file = File::open(path).map_err(|cause| Error::io(path, &cause))?;
    read_with(|bytes| decode_as(UTF_8, bytes), file, path, max_bytes, too_long)
}

fn read_with(
    decode: fn(&[u8]) -> Result<String, Error>,
    reader: impl Read,
    path: &Path,
    max_bytes: u64,
    too_long: Error,
) -> Result<String, Error> {
    let mut bytes = Vec::new();
    reader.take(max_bytes + 1).read_to_end(&mut bytes).map_err(|cause| Error::io(path, &cause))?;
    let text = if bytes.len() as u64 > max_bytes { Err(too_long) } else { decode(&bytes) };
    text.map_err(|error| error.at(path.display()))
}

/// The text in `bytes`, [normalized].
pub fn decode(bytes: &[u8]) -> Result<String, Error> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // The hint of a Western country settles a short text as Windows-1252.
    decode_as(detector.guess(Some(b"fr"), Utf8Detection::Allow), bytes)
}

/// The same for `bytes` in this `encoding`, unless a byte order mark names another.
fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Result<String, Error> {
    let (text, _, is_damaged) = encoding.decode(bytes);
    let text = normalized(&text)?;
    if is_damaged {
        return Err(Error::input(
            "the file's text is damaged, cut short or in another encoding; save it as UTF-8",
        ));
    }
    Ok(text)
}

/// `text` without a byte order mark, and with every line break as `\n`. A zero is refused.
pub fn normalized(text: &str) -> Result<String, Error> {
    if text.contains('\0') {
        return Err(Error::input(ZERO_BYTES));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Why a file with zeros in its text is refused.
pub const ZERO_BYTES: &str = "the file has zero bytes, so it is binary, UTF-32, or UTF-16 without \
    a byte order mark; save it as UTF-8";

/// What `reader` holds, as UTF-8, for a file that is too long to read at once. A byte order mark
/// is followed and dropped.
pub fn stream(reader: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Whether a file that starts with `bytes` is marked as UTF-16.
pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// Whether some editor shows `character` as the end of a line. Each such one ends a comment, so
/// that none can hide what follows it.
pub fn is_line_end(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
