//! A small instance for Graphviz: every state and every step, by evaluating the rules.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use selfstab_base::{Budget, Error, Fail};
use selfstab_state::{Fairness, Feature, Features, Liveness, Protocol, State};

use super::{Subject, emit};

const MAX_MACHINES: usize = 64;
const MAX_STATES: usize = 10_000;
const MAX_STEPS: usize = 200_000;

/// Past this many states, `dot` takes minutes to put them in ranks, and `sfdp` lays them out.
const MAX_RANKED_STATES: usize = 100;

const INSTRUCTIONS: &str = "\
Read: a node is a state, filled green if it is legal. An edge is a step, labelled with the
  machines that move in it, or with several such sets if each leads to the same state.
  A cycle of unfilled nodes is a `cycle` violation. A red outline marks a `deadlock` (unfilled)
  or a breach of `safety` (filled), and a red edge one of `closure`.";

/// The state graph of an instance, in the DOT language.
pub fn dot(protocol: &Protocol, subject: &Subject, budget: &Budget) -> Result<String, Error> {
    subject.check(protocol, Features::new(&[Feature::Shared, Feature::Assume]))?;
    if subject.notion.fairness != Fairness::None {
        return Err(Error::unsupported(format!(
            "a graph shows steps, so it cannot show {} fairness; leave that out, or export to promela or smv",
            subject.notion.fairness
        )));
    }
    within(protocol.machines().len(), MAX_MACHINES, "machines")?;
    let states = states(protocol, budget)?;
    let mut out = header(protocol, subject, states.len() <= MAX_RANKED_STATES);
    let (mut legal, mut steps_so_far) = (Vec::new(), 0);
    for (node, state) in states.iter().enumerate() {
        budget.poll()?;
        let is_legal = protocol.is_legal(state)?;
        let is_wrong = if is_legal {
            !protocol.is_safe(state)?
        } else {
            protocol.privileged(state)?.is_empty()
        };
        let fill = if is_legal { ", style=filled, fillcolor=palegreen" } else { "" };
        let outline = if is_wrong { ", color=red, penwidth=2" } else { "" };
        emit!(out, "  s{node} [label={}{fill}{outline}];", quoted(&protocol.describe(state)));
        legal.push(is_legal);
    }
    for (node, state) in states.iter().enumerate() {
        budget.progress("drawing", node as u64, Some(states.len() as u64))?;
        within(
            protocol.most_steps(subject.demon, state)?.try_into().unwrap_or(usize::MAX),
            MAX_STEPS,
            "steps",
        )?;
        let mut edges = BTreeMap::<usize, BTreeSet<Vec<usize>>>::new();
        for (moves, next) in protocol.steps(subject.demon, state)? {
            let target = states.partition_point(|other| *other < next);
            edges.entry(target).or_default().insert(moves.iter().map(|it| it.machine).collect());
            steps_so_far += 1;
        }
        within(steps_so_far, MAX_STEPS, "steps")?;
        for (target, choices) in edges {
            let colour = if legal[node] && !legal[target] { ", color=red" } else { "" };
            let label = choices.iter().map(|movers| movers.iter().join(",")).join(" | ");
            emit!(out, "  s{node} -> s{target} [label={}{colour}];", quoted(&label));
        }
    }
    emit!(out, "}}");
    Ok(out)
}

fn header(protocol: &Protocol, subject: &Subject, is_ranked: bool) -> String {
    let liveness = match protocol.goal().liveness {
        Liveness::Unspecified => None,
        Liveness::EveryMachine => Some(
            "  A filled node with no edge out, or a filled cycle that misses a machine, is `starvation`.",
        ),
        Liveness::Silent => Some("  A cycle of filled nodes is `nontermination`."),
    };
    let mut out = String::new();
    emit!(out, "// {}\n//", subject.heading());
    emit!(out, "// Run:  {} -Tsvg FILE -o graph.svg", if is_ranked { "dot" } else { "sfdp" });
    for line in INSTRUCTIONS.lines().chain(liveness) {
        emit!(out, "// {line}");
    }
    emit!(out, "digraph states {{");
    emit!(out, "  label={};", quoted(&format!("{}; {} demon", subject.title, subject.demon)));
    if !is_ranked {
        emit!(out, "  layout=sfdp; overlap=prism; outputorder=edgesfirst;");
    }
    emit!(out, "  node [shape=box, fontname=monospace];");
    out
}

fn within(count: usize, limit: usize, what: &str) -> Result<(), Error> {
    if count <= limit {
        return Ok(());
    }
    Err(Error::unsupported(format!(
        "the graph has over {limit} {what}; draw a smaller instance, or export to promela or smv"
    )))
}

/// Every state that `assume` allows, rising.
fn states(protocol: &Protocol, budget: &Budget) -> Result<Vec<State>, Error> {
    let count = protocol.domains().fold(1, |count, it| it.size().saturating_mul(count));
    within(usize::try_from(count).unwrap_or(usize::MAX), MAX_STATES, "states")?;
    let mut states = Vec::new();
    for state in protocol.tuples() {
        budget.poll()?;
        if protocol.is_assumed(&state)? {
            states.push(state);
        }
    }
    Ok(states)
}

/// A string that Graphviz shows as `text`. It would otherwise expand `\N` and `&amp;`.
fn quoted(text: &str) -> String {
    let text = text.replace(char::is_control, " ").replace('&', "&amp;");
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
