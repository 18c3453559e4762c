//! Counter flushing, beside SPIN on a hand-written model with SPIN's own channels.

use std::fs;

use anyhow::Result;

use super::page::{Page, agreed, cell, faster};
use super::tools::Tools;
use crate::shell::root;

/// The values of n and k. The last is the largest instance that stabilizes, and that SPIN finishes in about a minute.
const SIZES: [(u32, u32); 3] = [(3, 4), (3, 5), (4, 7)];

const SECONDS: u32 = 120;

pub fn beside_spin(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let model = fs::read_to_string(root().join("benches/peers/flushing.pml"))?;
    let mut rows = Vec::new();
    for (n, k) in SIZES {
        let question = format!("check flushing -n {n} -k {k}");
        let spin = tools.spin_on(format!("#define N {n}\n#define K {k}\n{model}"), SECONDS)?;
        let ours = tools.selfstab(&question, "/verdict", SECONDS)?;
        rows.push(vec![
            format!("`{question}`"),
            agreed([spin.as_ref(), Some(&ours)], &question)?,
            cell(spin.as_ref()),
            ours.to_string(),
            spin.map_or("–".to_owned(), |spin| faster(&spin, &ours)),
        ]);
    }
    page.paragraph(
        "SPIN is given [a model with its own channels](../benches/peers/flushing.pml), whose symmetry and fairness are reduced by hand. \
         The time to compile its verifier is not counted.",
    );
    page.table("question | answer | SPIN | selfstab | times faster", &rows);
    Ok(())
}
