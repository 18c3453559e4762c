//! Bulk data as it is stored: compressed with zlib, in Base64.

use std::fmt::Display;
use std::io::{BufReader, Cursor, Read, Write};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use selfstab_base::{Budget, Limit};

use crate::VerifyError;

/// The stored form of these bytes, which come in chunks.
pub fn pack(
    chunks: impl IntoIterator<Item = impl AsRef<[u8]>>,
    budget: &Budget,
) -> Result<String, Limit> {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::default());
    for chunk in chunks {
        budget.poll()?;
        zlib.write_all(chunk.as_ref()).expect("a vector takes any bytes");
    }
    Ok(BASE64_STANDARD.encode(zlib.finish().expect("a vector takes any bytes")))
}

/// The bytes in `text`, which are unpacked only as far as they are read.
pub(crate) fn unpack(text: &str) -> Result<BufReader<impl Read + use<>>, VerifyError> {
    let compressed = BASE64_STANDARD.decode(text).map_err(damaged)?;
    Ok(BufReader::new(ZlibDecoder::new(Cursor::new(compressed))))
}

pub(crate) fn damaged(cause: impl Display) -> VerifyError {
    VerifyError::refused(format!("the packed ranks or trace are damaged: {cause}"))
}
