//! Channels: random `files` against a plain `oracle`, and `examples` of what users see.

mod agreement;
mod examples;
mod files;
mod oracle;
mod search;
