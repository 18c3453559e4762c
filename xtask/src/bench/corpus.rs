//! Other people's algorithms, beside an earlier commit and beside NuSMV.

use anyhow::Result;

use super::instances::{FURTHER, Instance, SECONDS, SIZES, TEXTBOOK, TWELVE, UNSEEN, arguments};
use super::page::{Page, agreed, faster, rounded};
use super::tools::{BASELINE, Tools};

/// The limit on a run of an algorithm that was not seen before.
pub const UNSEEN_SECONDS: u32 = 15;

/// NuSMV gets this many times our time, but at least and at most so many seconds.
const NUSMV_SHARE: (f64, f64, f64) = (12.0, 3.0, 15.0);

/// A section on `instances` beside the baseline, with the geometric mean of the ratios.
fn beside_baseline(
    tools: &mut Tools,
    page: &mut Page,
    instances: &[Instance],
    seconds: u32,
    [title, text]: [&str; 2],
) -> Result<()> {
    let (mut rows, mut logarithms, mut stopped) = (Vec::new(), 0.0, [0; 2]);
    for instance in instances {
        let runs @ [old, new] =
            &[instance.run_baseline(tools, seconds)?, instance.run(tools, 1, seconds)?];
        let answer = agreed(runs.iter().map(Some), instance.0)?;
        logarithms += (old.seconds / new.seconds).ln();
        stopped
            .iter_mut()
            .zip(runs)
            .for_each(|(count, run)| *count += usize::from(run.answer.is_none()));
        rows.push(vec![
            instance.name(),
            answer,
            old.to_string(),
            new.to_string(),
            faster(old, new),
        ]);
    }
    page.section(
        title,
        &format!("{text} Both commits use one thread, and are stopped after {seconds} s."),
    );
    page.table(&format!("instance | answer | {BASELINE} | now | times faster"), &rows);
    let mean = rounded((logarithms / rows.len() as f64).exp());
    let [old, new] = stopped;
    let caveat = (old + new > 0).then(|| {
        format!(" A run that was stopped counts as its time so far. That is so for {old} of {BASELINE}'s runs, and for {new} of today's.")
    });
    page.paragraph(&format!(
        "The geometric mean is **{mean} times** faster.{}",
        caveat.unwrap_or_default()
    ));
    Ok(())
}

pub fn twelve(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let text = "These have several variables a machine, identifiers, large domains or dense graphs. The files are in \
        `benches/corpus`. The engines were developed on them, so they show what those can do, and not what to expect of every file.";
    beside_baseline(tools, page, TWELVE, SECONDS, ["Twelve published algorithms", text])
}

pub fn unseen(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let text = "These were written down after the engines, and played no part in choosing their methods. They say more about \
        what to expect of your own. Three have since served to tune the search on two threads.";
    beside_baseline(tools, page, UNSEEN, UNSEEN_SECONDS, ["Algorithms not seen before", text])
}

pub fn further(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let text = "These also played a part in tuning, after the twelve.";
    beside_baseline(tools, page, FURTHER, UNSEEN_SECONDS, ["Further algorithms", text])
}

pub fn textbook(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let text = "The shortcuts were developed on these.";
    beside_baseline(tools, page, TEXTBOOK, SECONDS, ["Textbook rings and chains", text])
}

/// The limit on a run whose target is so many `seconds`.
pub fn limit_for(seconds: u32) -> u32 {
    seconds * 3 / 2
}

pub fn sizes(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for &(instance, target) in SIZES {
        let timed = instance.run(tools, 1, limit_for(target))?;
        let answer = timed.answer.clone().unwrap_or_default();
        rows.push(vec![instance.name(), answer, timed.to_string(), format!("{target} s")]);
    }
    page.section("Larger instances", "`selfstab check`, with one thread and 4 GB.");
    page.table("instance | verdict | measured | target", &rows);
    Ok(())
}

pub fn beside_nusmv(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let (mut rows, mut left_out, (share, least, most)) = (Vec::new(), Vec::new(), NUSMV_SHARE);
    for instance in TWELVE.iter().chain(TEXTBOOK).map(|instance| instance.verdict()) {
        let Some(model) = tools.export(&arguments(instance.0), "smv") else {
            left_out.push(instance.name());
            continue;
        };
        let own = instance.run(tools, 1, SECONDS)?;
        let seconds = (share * own.seconds).clamp(least, most).ceil() as u32;
        let Some(nusmv) = tools.nusmv_on(model, "", seconds)? else { return Ok(()) };
        let verdict = agreed([Some(&own), Some(&nusmv)], instance.0)?;
        rows.push(vec![
            instance.name(),
            verdict,
            nusmv.to_string(),
            own.to_string(),
            faster(&nusmv, &own),
        ]);
    }
    page.section(
        "The same algorithms beside NuSMV",
        &format!(
            "The verdict alone, on one thread. NuSMV gets `selfstab export --to smv`. It is stopped after {share} times \
             our time, but after at least {least} s and at most {most} s. Its times include starting Python."
        ),
    );
    page.table("instance | verdict | NuSMV | selfstab | times faster", &rows);
    if !left_out.is_empty() {
        page.paragraph(&format!("The export does not cover {}.", left_out.join(", ")));
    }
    Ok(())
}
