//! An instance as input for other tools, so that a verdict can be checked without trusting ours.
//!
//! Every export is literal: all states, no symmetry, no reduction. It opens with a comment that
//! says how to run it and how to read the answer.

mod dot;
mod model;
mod printer;
mod prism;
mod promela;
mod smv;

pub use dot::dot;
pub use prism::prism;
pub use promela::promela;
use selfstab_base::{Error, Fail};
use selfstab_state::{Demon, Features, Notion, Protocol};
pub use smv::smv;

/// The question that an export asks about its protocol.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    /// What to call the instance, such as `alg3, n = 5, l = 2, k = 12`.
    pub title: String,
    /// Who may move together.
    pub demon: Demon,
    /// Which runs count, and what they have to do.
    pub notion: Notion,
}

impl Subject {
    /// Refuses a question that has no meaning, or that asks more than the plain question and what the format `supports`.
    fn check(&self, protocol: &Protocol, supports: Features) -> Result<(), Error> {
        self.notion.suits(protocol, self.demon)?;
        let refuse = |feature| Error::unsupported(format!("this format cannot express {feature}"));
        supports.admit_under(protocol, self.demon, self.notion).map_err(refuse)
    }

    fn heading(&self) -> String {
        let Self { title, demon, notion: Notion { fairness, lowering, .. } } = self;
        format!("{}{}; {demon} demon; fairness: {fairness}", comment(title), lowering.qualifiers())
    }
}

/// The refusal of a fairness for which an export has no form.
fn inexpressible(what: impl std::fmt::Display) -> Error {
    Error::unsupported(format!("this format cannot express `{what}`"))
}

/// A user's text on one line, and unable to close or open a comment in any of the formats.
fn comment(text: &str) -> String {
    let text = text.replace(|it: char| it.is_control() || it.is_whitespace(), " ");
    text.replace("*/", "* /").replace("/*", "/ *").replace("/--", "/ --")
}

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}
use emit;
