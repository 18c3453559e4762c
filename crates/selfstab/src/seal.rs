//! The last line of a file that synthesis writes. It tells an earlier output, which may be replaced, from a file
//! that someone has written or edited.

use sha2::{Digest, Sha256};

const OPENING: &str = "# Written by selfstab synthesize, with the fingerprint ";

/// `text`, which ends with a line break, and a comment that has its fingerprint.
pub(crate) fn sealed(text: &str) -> String {
    let digits = Sha256::digest(text).into_iter().take(4).map(|byte| format!("{byte:02x}"));
    format!("{text}{OPENING}{}.\n", digits.collect::<String>())
}

/// Whether `text` is as it was sealed, but perhaps for its line breaks.
pub(crate) fn is_sealed(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    text.rfind(OPENING).is_some_and(|end| sealed(&text[..end]) == text)
}
