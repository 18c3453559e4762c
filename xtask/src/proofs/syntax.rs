//! Writes Coq's terms, and lays out a generated file.

use std::fmt::Display;

use super::Generated;

const WIDTH: usize = 120;

/// A list in Coq's brackets.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|item| item.to_string())).join("; "))
}

/// The constructor for one of the product's names, such as `Central` for `central`.
pub fn constructor(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}

/// A theorem that `checker` proves once Coq has computed its hypothesis to be true.
pub fn by_computation(name: &str, statement: &str, checker: &str) -> String {
    format!("Theorem {name} : {statement}.\nProof.\n  apply ({checker}).\n  {COMPUTE}\nQed.\n")
}

/// A test that `holds` for each of `rows`.
pub fn for_each(name: &str, holds: &str, rows: &[String]) -> String {
    format!("Theorem {name} : forallb {holds}\n  {} = true.\nProof. {COMPUTE} Qed.\n", list(rows))
}

/// This leaves the computation to the kernel, which does it once, at `Qed`.
const COMPUTE: &str = "vm_cast_no_check (eq_refl true).";

/// The names of the theorems in `text`.
pub fn theorems(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.strip_prefix("Theorem ")?.split(' ').next())
}

/// A file that says what it is `about`, and ends by printing what its theorems assume.
pub fn file(path: &str, about: &str, imports: &str, parts: &[String]) -> Generated {
    let body = parts.join("\n");
    let mut text = format!(
        "(* Written by `cargo xtask proofs`.\n\n   {about} *)\nRequire Import {imports}.\n\n{body}"
    );
    let names = Vec::from_iter(theorems(&body)).join(", ");
    if !names.is_empty() {
        text += &format!("\nDefinition everything := ({names}).\nPrint Assumptions everything.\n");
    }
    let layout = textwrap::Options::new(WIDTH).subsequent_indent("   ").break_words(false);
    let lines = text.lines().map(|line| textwrap::fill(line, &layout) + "\n");
    (path.to_owned(), lines.collect())
}
