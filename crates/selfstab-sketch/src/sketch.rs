//! A file with unknowns at several sizes, which one table for each unknown has to serve together.

use itertools::Itertools;
use selfstab_base::{Budget, Error, ErrorKind, Fail};
use selfstab_lang::{Hole, Params, Program, Unknown};
use selfstab_state::{Demon, Feature, Features, NONE, Notion, Protocol, Variable};

use crate::instance::{Instance, Site, beside};
use crate::table::{Column, Knowledge, Literal, Table};

/// The most pairs of a view and a move in all tables together, and the most moves of one view.
const MAX_ENTRIES: u64 = 1 << 16;
const MAX_MOVES: u64 = 64;

/// A question of synthesis.
#[derive(Clone, Debug)]
pub struct Sketch {
    /// The file.
    pub program: Program,
    /// One for each unknown, in the order of the file.
    pub tables: Vec<Table>,
    /// One for each size.
    pub instances: Vec<Instance>,
    /// For each variable, the one that says whether its view has a move. Entry 0 stands for no variable.
    pub rows: Vec<Literal>,
}

/// Which rules "impossible" rules out for the unknowns of `program`, in words.
pub fn ruled_out(program: &Program) -> String {
    let most = if program.counts_moves() { "at most one move" } else { "any number of moves" };
    format!(
        "any rules without `random` that read and write only what their unknown lists, are the same for all \
         machines of its block and all those sizes, and offer {most} for each view"
    )
}

/// A hole, with its protocol and the variable of each column.
type Placed<'a> = (&'a Protocol, &'a Hole, Vec<usize>);

impl Sketch {
    /// The features that a question of synthesis may have.
    #[rustfmt::skip]
    pub const SUPPORTS: Features = {
        use Feature::*;
        Features::new(&[
            Weak, Pseudo, Faults, Always, Start, LeadsTo, Shared, Assume,
            Invariant, StepClaim, Ghost, RuleFairness, Gouda, RandomDemon,
        ])
    };

    /// The question whether some rules serve `program` with each of these values of its parameters.
    pub fn new(
        program: &Program,
        sizes: &[Params],
        demon: Demon,
        notion: Notion,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let uncovered = |feature| Error::unsupported(format!("synthesis does not cover {feature}"));
        let features = program.features().chain(Feature::of_notion(notion));
        Self::SUPPORTS.admit_all(features).map_err(uncovered)?;
        let mut unrolled = Vec::new();
        for params in sizes {
            let (protocol, holes) = program.sketch(params, budget).map_err(refusal)?;
            Self::SUPPORTS.admit_under(&protocol, demon, notion).map_err(uncovered)?;
            notion.suits(&protocol, demon)?;
            let (goal, most) = (protocol.goal(), Instance::MAX_BITS);
            if (protocol.machines().len() + goal.duties.len()).max(goal.responses.len()) > most {
                return Err(Error::unsupported(format!(
                    "synthesis takes at most {most} machines and duties of `fair` lines together, and {most} `leads to`"
                )));
            }
            unrolled.push((protocol, holes));
        }
        let (unknowns, mut tables, mut last, mut room) =
            (program.unknowns(), Vec::new(), 0, MAX_ENTRIES);
        for unknown in &unknowns {
            let placed = unrolled.iter().flat_map(|(protocol, holes)| {
                let own = holes.iter().filter(|hole| hole.line == unknown.line);
                own.map(move |hole| (protocol, hole, columns(unknown, &hole.reads, &hole.writes)))
            });
            let table = tabulate(program, unknown, &placed.collect_vec(), &mut last, &mut room);
            tables.push(table.map_err(|cause| {
                Error::unsupported(format!("line {}: this unknown {cause}", unknown.line))
            })?);
        }
        let instances = unrolled.into_iter().zip(sizes).map(|((protocol, holes), params)| {
            let sites = holes.into_iter().map(|hole| {
                let position = unknowns.partition_point(|unknown| unknown.line < hole.line);
                let variables = columns(&unknowns[position], &hole.reads, &hole.writes);
                Site::new((position, &tables[position]), hole, &variables, &protocol)
            });
            let sites = sites.collect();
            Instance::new(params.clone(), protocol, sites, demon, notion)
        });
        let (instances, rows) = (instances.collect(), vec![0; last as usize + 1]);
        let mut sketch = Self { program: program.clone(), tables, instances, rows: Vec::new() };
        sketch.rows = sketch.views().fold(rows, |mut rows, (enabled, offers)| {
            offers.iter().chain([&enabled]).for_each(|&variable| rows[variable as usize] = enabled);
            rows
        });
        Ok(sketch)
    }

    /// For each view of each table: the variable for whether it has a move, and those of its moves.
    pub fn views(&self) -> impl Iterator<Item = (Literal, &[Literal])> {
        self.tables.iter().flat_map(|table| {
            (0..table.views).map(|view| (table.enabled(view), table.offers(view)))
        })
    }

    /// What `literals` tell, with the fact that a view which offers a move has one.
    pub fn knowledge(&self, literals: impl IntoIterator<Item = Literal>) -> Knowledge {
        let mut knowledge = Knowledge(vec![None; self.rows.len()]);
        for literal in literals {
            knowledge.set(literal);
            if literal > 0 {
                knowledge.set(self.rows[literal as usize]);
            }
        }
        knowledge
    }
}

fn refusal(error: selfstab_lang::Error) -> Error {
    match error {
        selfstab_lang::Error::Limit(limit) => limit.into(),
        selfstab_lang::Error::Source(_) => Error::new(ErrorKind::Protocol, error),
        _ => Error::input(error),
    }
}

/// Those of `reads` and `writes` that are columns. A variable that `unknown` spells twice is one only once.
fn columns<T: Clone>(unknown: &Unknown, reads: &[T], writes: &[T]) -> Vec<T> {
    let spelling = |text: &String| text.replace(' ', "");
    let is_written = |read| unknown.writes.iter().any(|text| spelling(text) == spelling(read));
    let only_read = unknown.reads.iter().zip(reads).filter(|(text, _)| !is_written(text));
    let only_read = only_read.unique_by(|(text, _)| spelling(text)).map(|(_, read)| read);
    only_read.chain(writes).cloned().collect()
}

/// The table of `unknown`, or what keeps it from having one. It takes some of the `room` that is left.
fn tabulate(
    program: &Program,
    unknown: &Unknown,
    placed: &[Placed<'_>],
    last: &mut Literal,
    room: &mut u64,
) -> Result<Table, String> {
    if placed.is_empty() {
        return Ok(Table::new(Vec::new(), 0, None, last));
    }
    let too_large = || {
        format!(
            "makes the tables too large: they may have {MAX_ENTRIES} pairs of a view and a move in all, and \
             {MAX_MOVES} moves for one view"
        )
    };
    let texts = columns(unknown, &unknown.reads, &unknown.writes);
    let (reads, mut all) = (texts.len() - unknown.writes.len(), Vec::new());
    for (position, text) in texts.into_iter().enumerate() {
        let mut domains = placed.iter().map(|(protocol, _, own)| protocol.domain(own[position]));
        if domains.any(|domain| domain.size() > MAX_ENTRIES) {
            return Err(too_large());
        }
        let each = placed.iter().map(|(protocol, hole, own)| {
            column(program, protocol, hole.machine, own[position], &text)
        });
        let each: Vec<Column> = each.dedup().try_collect()?;
        let has_pair = placed.iter().any(|(protocol, ..)| protocol.machines().len() == 2);
        if each[0].pointer.is_some() && has_pair && unknown.is_on_ring() {
            return Err(format!(
                "tables {text} as left or right, which are the same on a ring of two"
            ));
        }
        if position >= reads && each.len() > 1 || !each.iter().map(|own| own.pointer).all_equal() {
            return Err(format!(
                "has one table for all its machines and sizes, but {text} does not have the same values for them all"
            ));
        }
        let values = each.iter().flat_map(|own| own.values.clone()).sorted().dedup().collect();
        all.push(Column { values, ..each[0].clone() });
    }
    let mirror = unknown.is_symmetric.then(|| mirror(&mut all, reads, placed)).transpose()?;
    let count = |columns: &[Column]| {
        columns.iter().map(|column| column.values.len() as u64).fold(1, u64::saturating_mul)
    };
    let (views, moves) = (count(&all), count(&all[reads..]));
    let left = room.checked_sub(views.saturating_mul(moves)).filter(|_| moves <= MAX_MOVES);
    *room = left.ok_or_else(too_large)?;
    Ok(Table::new(all, reads, mirror, last))
}

/// How far `other` is to the right of `machine`, if it is that machine or a neighbour.
fn offset(protocol: &Protocol, machine: usize, other: i64) -> Option<i64> {
    (-1..=1).find(|&offset| beside(protocol, machine, offset) == other)
}

/// The column that `variable` would have if `machine` were the only one to use it.
fn column(
    program: &Program,
    protocol: &Protocol,
    machine: usize,
    variable: usize,
    text: &str,
) -> Result<Column, String> {
    let Variable { declaration, owner, domain, .. } = &protocol.variables()[variable];
    let (mut values, mut pointer) = (domain.values().collect_vec(), None);
    if program.names_neighbours(*declaration) {
        for value in values.iter_mut().filter(|value| **value != NONE) {
            *value = offset(protocol, *owner, *value).ok_or_else(|| {
                format!("tables {text} as left or right, but machine {value} is neither")
            })?;
        }
        values.sort_unstable();
        pointer = offset(protocol, machine, *owner as i64);
    }
    let declaration = protocol.declaration(variable).clone();
    Ok(Column { text: text.to_owned(), declaration, pointer, values })
}

/// The mirror image of each of the `columns`. Those that are only read gain the values of their images.
fn mirror(
    columns: &mut [Column],
    reads: usize,
    placed: &[Placed<'_>],
) -> Result<Vec<usize>, String> {
    let each = placed.iter().filter(|(protocol, ..)| protocol.machines().len() > 2);
    let each = each.map(|(protocol, hole, variables)| {
        let place = |variable: usize, sign: i64| {
            let Variable { declaration, owner, link, .. } = protocol.variables()[variable];
            let side = |end: usize| Some(sign * offset(protocol, hole.machine, end as i64)?);
            (declaration, side(owner), link.map(side))
        };
        let image = |&variable: &usize| {
            variables
                .iter()
                .positions(|&other| place(other, 1) == place(variable, -1))
                .exactly_one()
                .ok()
        };
        variables.iter().map(image).collect_vec()
    });
    let images = each.dedup().exactly_one().map_err(|_| {
        "is symmetric, which takes a size of three or more, and the same neighbours for all its machines"
    })?;
    let mut mirror = Vec::new();
    for (position, image) in images.into_iter().enumerate() {
        let text = &columns[position].text;
        let lopsided = format!("is symmetric, but {text} has no like variable on the other side");
        let image = image.filter(|&image| (image < reads) == (position < reads));
        let image = image.ok_or_else(|| lopsided.clone())?;
        let (own, other) = (&columns[position], &columns[image]);
        let values = other.values.iter().map(|&value| own.mirrored(value));
        let values = values.chain(own.values.iter().copied()).sorted().dedup().collect_vec();
        if position >= reads && values != own.values {
            return Err(lopsided);
        }
        columns[position].values = values;
        mirror.push(image);
    }
    Ok(mirror)
}
