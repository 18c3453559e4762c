//! Writes tables as few rules.
//!
//! A rule gives each written variable a constant or the value of a column, under a conjunction of tests. Each starts
//! as one move of one view, and then sheds every test that it can without offering a move that the table lacks. A view
//! that never applies may be given any move.

use itertools::{Itertools, iproduct};
use selfstab_lang::{FoundRule, Unknown};
use selfstab_sketch::{Column, Knowledge, Sketch, Table};
use selfstab_state::{Kind, NONE};

/// A file with rules in the place of each unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// Its text.
    pub text: String,
    /// How many rules were written.
    pub rules: usize,
}

/// A set of views, with a bit for each.
type Views = Vec<u64>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    /// A column does not have the value at this position.
    Lacks(usize, usize),
    /// Whether two columns have the same value.
    Equal(usize, usize, bool),
}

/// Where a written variable gets its value from: a column, or a position among its own values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Column(usize),
    Constant(usize),
}

struct Rule {
    tests: Vec<Test>,
    sources: Vec<Source>,
    /// The views and moves that it offers, among those that matter.
    offers: Vec<(usize, usize)>,
}

impl Rule {
    /// How many conditions it is written with, and then how many tests those make.
    fn length(&self) -> (usize, usize) {
        let conditions = self.tests.iter().map(|&test| match test {
            Test::Lacks(column, _) => Test::Lacks(column, 0),
            equal => equal,
        });
        (conditions.dedup().count(), self.tests.len())
    }
}

/// What the rules of one table are made from.
struct Sheet<'a> {
    table: &'a Table,
    /// The digits of each view.
    digits: Vec<Vec<usize>>,
    /// The views that may apply.
    possible: Vec<usize>,
    /// Each test, with the views that pass it.
    tests: Vec<(Test, Views)>,
    /// Whether no two rules may offer the same move.
    is_disjoint: bool,
}

pub(crate) struct Writer<'a> {
    sketch: &'a Sketch,
    sheets: Vec<Sheet<'a>>,
}

impl<'a> Writer<'a> {
    pub fn new(sketch: &'a Sketch) -> Self {
        let sheets = sketch.tables.iter().zip(sketch.possible_views()).map(|(table, possible)| {
            // The rules of a symmetric unknown have to be symmetric wherever they are used.
            let possible = (0..table.views).filter(|&view| possible[view] || table.is_symmetric);
            Sheet::new(table, possible.collect(), sketch.program.counts_moves())
        });
        Self { sketch, sheets: sheets.collect() }
    }

    /// How many rules the table at this `position` takes.
    pub fn count(&self, position: usize, candidate: &Knowledge) -> usize {
        self.sheets[position].cover(candidate).len()
    }

    pub fn write(&self, candidate: &Knowledge) -> Completion {
        let program = &self.sketch.program;
        let rules = self.sheets.iter().zip(program.unknowns()).map(|(sheet, unknown)| {
            sheet.cover(candidate).iter().map(|rule| sheet.show(rule, &unknown)).collect_vec()
        });
        let rules = rules.collect_vec();
        Completion { text: program.completed(&rules), rules: rules.iter().map(Vec::len).sum() }
    }
}

fn are_comparable(one: &Column, other: &Column) -> bool {
    one.declaration == other.declaration && one.pointer.is_none()
}

fn both(one: &Views, other: &Views) -> Views {
    one.iter().zip(other).map(|(one, other)| one & other).collect()
}

fn has(views: &Views, view: usize) -> bool {
    views[view / 64] >> (view % 64) & 1 == 1
}

impl<'a> Sheet<'a> {
    fn new(table: &'a Table, possible: Vec<usize>, is_disjoint: bool) -> Self {
        let (digits, columns) =
            ((0..table.views).map(|view| table.digits(view)).collect(), &table.columns);
        let mut sheet = Self { table, digits, possible, tests: Vec::new(), is_disjoint };
        let lacks = columns.iter().enumerate().flat_map(|(column, own)| {
            (0..own.values.len()).map(move |digit| Test::Lacks(column, digit))
        });
        let pairs = (0..columns.len()).tuple_combinations::<(_, _)>();
        let pairs = pairs.filter(|&(one, other)| are_comparable(&columns[one], &columns[other]));
        let equal =
            iproduct!(pairs, [true, false]).map(|((one, other), is)| Test::Equal(one, other, is));
        let tests = lacks.chain(equal).map(|test| {
            let passing = sheet.those(|view| match test {
                Test::Lacks(column, digit) => sheet.digits[view][column] != digit,
                Test::Equal(one, other, is) => {
                    (sheet.value(view, one) == sheet.value(view, other)) == is
                }
            });
            (test, passing)
        });
        sheet.tests = tests.collect();
        sheet
    }

    /// The views that may apply and are `wanted`.
    fn those(&self, wanted: impl Fn(usize) -> bool) -> Views {
        let mut views = vec![0; self.table.views.div_ceil(64)];
        for &view in self.possible.iter().filter(|&&view| wanted(view)) {
            views[view / 64] |= 1 << (view % 64);
        }
        views
    }

    fn value(&self, view: usize, column: usize) -> i64 {
        self.table.columns[column].values[self.digits[view][column]]
    }

    /// The number of the move that `sources` make in `view`, unless it leaves a domain.
    fn made(&self, sources: &[Source], view: usize) -> Option<usize> {
        let mut written = self.table.columns[self.table.reads..].iter().zip(sources);
        written.try_fold(0, |number, (Column { values, .. }, source)| {
            let digit = match *source {
                Source::Column(column) => values.binary_search(&self.value(view, column)).ok()?,
                Source::Constant(digit) => digit,
            };
            Some(number * values.len() + digit)
        })
    }

    /// Rules that together offer just the moves of `candidate`.
    fn cover(&self, candidate: &Knowledge) -> Vec<Rule> {
        let table = self.table;
        let is_offered =
            |view, number: usize| candidate.of(table.offers(view)[number]) == Some(true);
        // How many rules offer each move of each view.
        let (mut times, mut rules) = (vec![vec![0; table.moves]; table.views], Vec::new());
        for (&view, number) in iproduct!(&self.possible, 0..table.moves) {
            if !is_offered(view, number) || times[view][number] > 0 {
                continue;
            }
            let may_offer = |view: usize, number: usize| {
                is_offered(view, number) && !(self.is_disjoint && times[view][number] > 0)
            };
            let grown =
                self.ways(view, number).flat_map(|sources| self.grown(view, sources, may_offer));
            let best = grown.min_by_key(|rule| {
                let new = rule.offers.iter().filter(|&&(view, number)| times[view][number] == 0);
                (std::cmp::Reverse(new.count()), rule.length())
            });
            let best = best.expect("a move can be made with constants");
            best.offers.iter().for_each(|&(view, number)| times[view][number] += 1);
            rules.push(best);
        }
        rules.retain(|Rule { offers, .. }| {
            let is_needed = offers.iter().any(|&(view, number)| times[view][number] == 1);
            offers.iter().for_each(|&(view, number)| times[view][number] -= u32::from(!is_needed));
            is_needed
        });
        rules
    }

    /// Some ways of making the move with this `number` in `view`. Those that keep variables come first.
    fn ways(&self, view: usize, number: usize) -> impl Iterator<Item = Vec<Source>> {
        let (columns, digits) = (&self.table.columns, &self.digits[number]);
        let each = (self.table.reads..columns.len()).map(|written| {
            let has_value = |&column: &usize| {
                (column == written || are_comparable(&columns[column], &columns[written]))
                    && self.value(view, column) == columns[written].values[digits[written]]
            };
            let (own, others): (Vec<_>, _) =
                (0..columns.len()).filter(has_value).partition(|&column| column == written);
            let [own, others] =
                [own, others].map(|columns| columns.into_iter().map(Source::Column));
            own.chain([Source::Constant(digits[written])]).chain(others).collect_vec()
        });
        each.multi_cartesian_product().take(16)
    }

    /// Rules with these `sources` that apply in `view`, from shedding its tests in several orders.
    fn grown(
        &self,
        view: usize,
        sources: Vec<Source>,
        may_offer: impl Fn(usize, usize) -> bool,
    ) -> Vec<Rule> {
        let wrong = self
            .those(|view| self.made(&sources, view).is_none_or(|number| !may_offer(view, number)));
        let (all, count) = (self.those(|_| true), self.table.columns.len());
        let rules = iproduct!(0..count, [count, 0]).map(|(first, place_of_equal)| {
            let passed = self.tests.iter().filter(|(_, passing)| has(passing, view));
            let order = passed.sorted_by_key(|(test, _)| match test {
                Test::Lacks(column, _) => 1 + 2 * ((column + first) % count),
                Test::Equal(..) => 2 * place_of_equal,
            });
            // The wrong views that pass all the tests after each one.
            let (mut later, mut left) = (Vec::new(), wrong.clone());
            for (test, passing) in order.rev() {
                let next = both(&left, passing);
                later.push((test, passing, std::mem::replace(&mut left, next)));
            }
            let (mut tests, mut covered) = (Vec::new(), all.clone());
            for (test, passing, wrong) in later.into_iter().rev() {
                if covered.iter().zip(wrong).any(|(covered, wrong)| covered & wrong != 0) {
                    tests.push(*test);
                    covered = both(&covered, passing);
                }
            }
            let covered = self.possible.iter().filter(|&&view| has(&covered, view));
            let offers = covered.filter_map(|&view| Some((view, self.made(&sources, view)?)));
            Rule { tests, offers: offers.collect(), sources: sources.clone() }
        });
        rules.collect()
    }

    fn show(&self, Rule { tests, sources, .. }: &Rule, unknown: &Unknown) -> FoundRule {
        let columns = &self.table.columns;
        let shown = |column: &Column, digit: usize| match (column.pointer, column.values[digit]) {
            (Some(owner), offset) if offset != NONE => unknown.machine_at(owner + offset),
            (_, value) => column.declaration.show(value),
        };
        let of_values =
            columns.iter().enumerate().filter_map(|(position, column @ Column { text, .. })| {
                let (lacked, allowed): (Vec<_>, Vec<_>) = (0..column.values.len())
                    .partition(|&digit| tests.contains(&Test::Lacks(position, digit)));
                Some(match (&lacked[..], &allowed[..]) {
                    ([], _) => return None,
                    (_, &[only]) if column.declaration.kind == Kind::Boolean => {
                        format!("{}{text}", if column.values[only] == 0 { "not " } else { "" })
                    }
                    (_, &[only]) => format!("{text} == {}", shown(column, only)),
                    (&[only], _) => format!("{text} != {}", shown(column, only)),
                    _ => format!(
                        "{text} in {{{}}}",
                        allowed.iter().map(|&digit| shown(column, digit)).join(", ")
                    ),
                })
            });
        let of_pairs = tests.iter().filter_map(|test| {
            let &Test::Equal(one, other, is) = test else { return None };
            Some(format!(
                "{} {} {}",
                columns[one].text,
                if is { "==" } else { "!=" },
                columns[other].text
            ))
        });
        let assignment = |(written, source): (usize, &Source)| match *source {
            Source::Column(column) => {
                format!("{} := {}", columns[written].text, columns[column].text)
            }
            Source::Constant(digit) => {
                format!("{} := {}", columns[written].text, shown(&columns[written], digit))
            }
        };
        // A rule needs an assignment, even if it changes nothing.
        let (changing, kept): (Vec<_>, _) = (self.table.reads..)
            .zip(sources)
            .partition(|&(written, source)| *source != Source::Column(written));
        let assignments = if changing.is_empty() { kept } else { changing };
        FoundRule {
            conditions: of_values.chain(of_pairs).collect(),
            assignments: assignments.into_iter().map(assignment).join(", "),
        }
    }
}
