//! Expressions as flat code, which is run on 64 states at a time.
//!
//! Each [form](selfstab_state::forms) is one instruction, so whatever rules and conditions share is evaluated
//! once. An instruction fills a *column*, with a *lane* for each state. Both branches of an `if` are evaluated,
//! and a fault is a bit that counts only in the lanes which take that branch.

use multiversion::multiversion;
use selfstab_state::forms::{Facts, Form, Forms, Op};
use selfstab_state::{BinaryOp, Expr, FoldOp, Interval, NONE, Protocol, UnaryOp};

use super::packing::{Field, Packing};

pub(super) const LANES: usize = 64;

type Column = [i64; LANES];

/// Instructions whose parts are earlier ones.
pub(super) struct Code {
    instructions: Vec<(Form, Facts)>,
    /// The instruction of each expression that it was made from.
    pub outputs: Vec<usize>,
}

/// The results of some code.
pub(super) struct Columns {
    pub values: Vec<Column>,
    /// For each instruction, the lanes in which it faults. Its value there means nothing.
    pub faults: Vec<u64>,
}

impl Columns {
    /// The lanes in which `instruction` is true, among others that are not in use.
    #[inline]
    pub fn holds(&self, instruction: usize) -> u64 {
        truths(&self.values[instruction])
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn truths(column: &Column) -> u64 {
    column.iter().enumerate().fold(0, |lanes, (lane, &value)| lanes | u64::from(value != 0) << lane)
}

impl Code {
    pub fn new<'e>(protocol: &Protocol, expressions: impl IntoIterator<Item = &'e Expr>) -> Self {
        let mut forms = Forms::new(protocol);
        let roots = Vec::from_iter(expressions.into_iter().map(|expr| forms.of(expr)));
        let needed = forms.below(roots.iter().copied());
        let place = |id: &usize| needed.partition_point(|other| other < id);
        let instruction = |&id: &usize| {
            let Form { op, parts } = forms.form(id);
            (Form { op: *op, parts: parts.iter().map(place).collect() }, forms.facts(id))
        };
        Self {
            instructions: needed.iter().map(instruction).collect(),
            outputs: roots.iter().map(place).collect(),
        }
    }

    /// How many operations it takes for one state.
    pub fn size(&self) -> usize {
        self.instructions.iter().map(|(form, _)| form.parts.len().max(2) - 1).sum()
    }

    /// The bytes of its [`Columns`].
    pub fn bytes(&self) -> u64 {
        (self.instructions.len() * (size_of::<Column>() + 8)) as u64
    }

    pub fn may_fault(&self, output: usize) -> bool {
        self.instructions[self.outputs[output]].1.may_fault
    }

    pub fn reads(&self, variable: usize) -> bool {
        self.instructions.iter().any(|(form, _)| form.op == Op::Var(variable))
    }

    pub fn columns(&self) -> Columns {
        let constant = |(form, _): &(Form, Facts)| {
            [if let Op::Int(value) = form.op { value } else { 0 }; LANES]
        };
        Columns {
            values: self.instructions.iter().map(constant).collect(),
            faults: vec![0; self.instructions.len()],
        }
    }

    /// Evaluates everything in the states with these `keys`, of which there are at most [`LANES`].
    pub fn run(&self, packing: &Packing<'_>, keys: &[&[u64]], columns: &mut Columns) {
        run(&self.instructions, packing.protocol, &packing.fields, keys, columns);
    }

    /// Fills `bounds` with an interval for each instruction. It holds the value, unless that is a fault, in every
    /// state whose variables lie in `boxes`. Here `none` is the least number.
    pub fn bound(&self, boxes: &[Interval], bounds: &mut Vec<Interval>) {
        use BinaryOp::{Add, Eq, Le, Lt, Mod, Ne};
        let either = |may_fail: bool, may_hold: bool| Interval {
            low: (!may_fail).into(),
            high: may_hold.into(),
        };
        let is_true = |of: Interval| of.low > 0 || of.high < 0;
        let is_false = |of: Interval| of == Interval::point(0);
        bounds.clear();
        for (Form { op, parts }, facts) in &self.instructions {
            let any = Interval {
                low: if facts.may_be_none { NONE } else { facts.range.low },
                ..facts.range
            };
            let (part, each) =
                (|at: usize| bounds[parts[at]], || parts.iter().map(|&part| bounds[part]));
            let found = match *op {
                Op::Int(value) => Interval::point(value),
                Op::Var(variable) => boxes[variable],
                Op::Unary(UnaryOp::Not) => either(!is_false(part(0)), !is_true(part(0))),
                Op::Unary(op) if part(0).count() == 1 => {
                    op.apply(part(0).low).map_or(any, Interval::point)
                }
                Op::Unary(op) => part(0).unary(op),
                Op::Binary(op) => match (op, part(0), part(1)) {
                    (_, left, right) if left.count() == 1 && right.count() == 1 => {
                        op.apply(left.low, right.low).map_or(any, Interval::point)
                    }
                    (Eq | Ne, left, right) if left.high < right.low || right.high < left.low => {
                        Interval::point((op == Ne).into())
                    }
                    (Lt, left, right) => either(left.high >= right.low, left.low < right.high),
                    (Le, left, right) => either(left.high > right.low, left.low <= right.high),
                    (Mod, left, Interval { low: by @ 1.., high })
                        if by == high && left.low.div_euclid(by) == left.high.div_euclid(by) =>
                    {
                        Interval { low: left.low.rem_euclid(by), high: left.high.rem_euclid(by) }
                    }
                    (_, left, right) => left.binary(op, right),
                },
                Op::If if is_true(part(0)) => part(1),
                Op::If if is_false(part(0)) => part(2),
                Op::If => part(1).hull(part(2)),
                Op::Where => part(1),
                Op::Fold(FoldOp::Sum) => {
                    each().fold(Interval::point(0), |sum, term| sum.binary(Add, term))
                }
                Op::Fold(FoldOp::All) => either(!each().all(is_true), !each().any(is_false)),
                Op::Fold(FoldOp::Any) => either(!each().any(is_true), !each().all(is_false)),
                Op::Fold(op) => {
                    // A term that may count widens the result, and one that surely counts also caps it.
                    let (mut hull, mut cap) =
                        (None::<Interval>, Interval { low: i64::MIN, high: i64::MAX });
                    for (&at, term) in parts.iter().zip(each()) {
                        let form = &self.instructions[at].0;
                        let counts = if form.op == Op::Where {
                            bounds[form.parts[0]]
                        } else {
                            Interval::point(1)
                        };
                        hull = if is_false(counts) {
                            hull
                        } else {
                            Some(hull.unwrap_or(term).hull(term))
                        };
                        match op {
                            FoldOp::Min if is_true(counts) => cap.high = cap.high.min(term.high),
                            FoldOp::Max if is_true(counts) => cap.low = cap.low.max(term.low),
                            _ => {}
                        }
                    }
                    hull.map_or(any, |hull| Interval {
                        low: hull.low.max(cap.low),
                        high: hull.high.min(cap.high),
                    })
                }
                Op::Fail | Op::Proof(_) => any,
            };
            bounds.push(found);
        }
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn run(
    instructions: &[(Form, Facts)],
    protocol: &Protocol,
    fields: &[Field],
    keys: &[&[u64]],
    columns: &mut Columns,
) {
    let lanes = keys.len().min(LANES);
    for (at, (Form { op, parts }, facts)) in instructions.iter().enumerate() {
        let (earlier, rest) = columns.values.split_at_mut(at);
        let (out, part) = (&mut rest[0][..lanes], |place: usize| &earlier[parts[place]][..lanes]);
        // Sets each lane to an expression of the same lanes of some columns.
        macro_rules! fill {
            ($($name:ident = $column:expr),* => $value:expr) => {{
                $(let $name = &$column[..lanes];)*
                for lane in 0..lanes {
                    $(let $name = $name[lane];)*
                    out[lane] = $value;
                }
            }};
        }
        macro_rules! gather {
            ($start:expr, $so_far:ident, $term:ident => $value:expr) => {{
                out.fill($start);
                for &term in parts {
                    for (slot, &$term) in out.iter_mut().zip(&earlier[term][..lanes]) {
                        let $so_far = *slot;
                        *slot = $value;
                    }
                }
            }};
        }
        let mut own_faults = 0;
        let mut checked = |lane: usize, result: Option<i64>| {
            own_faults |= u64::from(result.is_none()) << lane;
            result.unwrap_or(0)
        };
        match *op {
            Op::Int(_) | Op::Where | Op::Proof(_) => {}
            Op::Fail => own_faults = u64::MAX,
            Op::Var(variable) => {
                let (field, domain) = (fields[variable], protocol.domain(variable));
                out.iter_mut()
                    .zip(keys)
                    .for_each(|(value, key)| *value = domain.value(field.get(key)));
            }
            Op::Unary(UnaryOp::Not) if !facts.is_risky => fill!(a = part(0) => (a == 0).into()),
            Op::Unary(op) => {
                (0..lanes).for_each(|lane| out[lane] = checked(lane, op.apply(part(0)[lane]).ok()))
            }
            Op::Binary(op) => {
                let (left, right) =
                    (instructions[parts[0]].1.range, instructions[parts[1]].1.range);
                let by = right.low;
                let is_near = by > 0 && by == right.high && left.low >= -by && left.high / 2 < by;
                match (op, facts.is_risky) {
                    (BinaryOp::Eq, _) => fill!(a = part(0), b = part(1) => (a == b).into()),
                    (BinaryOp::Ne, _) => fill!(a = part(0), b = part(1) => (a != b).into()),
                    (BinaryOp::Lt, false) => fill!(a = part(0), b = part(1) => (a < b).into()),
                    (BinaryOp::Le, false) => fill!(a = part(0), b = part(1) => (a <= b).into()),
                    (BinaryOp::Sub, false) => fill!(a = part(0), b = part(1) => a.wrapping_sub(b)),
                    (BinaryOp::Mul, false) => fill!(a = part(0), b = part(1) => a.wrapping_mul(b)),
                    (BinaryOp::Mod, false) if is_near => {
                        fill!(a = part(0) => a.wrapping_add(if a < 0 { by } else if a >= by { -by } else { 0 }));
                    }
                    _ => (0..lanes).for_each(|lane| {
                        out[lane] = checked(lane, op.apply(part(0)[lane], part(1)[lane]).ok())
                    }),
                }
            }
            Op::If => fill!(c = part(0), a = part(1), b = part(2) => if c != 0 { a } else { b }),
            Op::Fold(FoldOp::All) => gather!(1, all, term => all & term),
            Op::Fold(FoldOp::Any) => gather!(0, any, term => any | term),
            Op::Fold(FoldOp::Sum) => gather!(0, sum, term => sum.wrapping_add(term)),
            Op::Fold(op) => {
                // A maximum is the minimum of the complements.
                let (flip, mut counted) = (if op == FoldOp::Max { -1 } else { 0 }, 0);
                out.fill(i64::MAX);
                for &term in parts {
                    let (form, facts) = &instructions[term];
                    let (counts, term) = match (form.op, &form.parts[..]) {
                        (Op::Where, &[condition, term]) => (&earlier[condition], &earlier[term]),
                        _ => (&[1; LANES], &earlier[term]),
                    };
                    for ((least, &counts), &term) in out.iter_mut().zip(counts).zip(term) {
                        *least = (*least).min(if counts != 0 { term ^ flip } else { i64::MAX });
                    }
                    counted |= truths(counts);
                    if facts.may_be_none {
                        own_faults |=
                            truths(counts) & !truths(&term.map(|value| (value != NONE).into()));
                    }
                }
                out.iter_mut().for_each(|least| *least ^= flip);
                own_faults |= !counted;
            }
        }
        if facts.may_fault {
            let of = |place: usize| columns.faults[parts[place]];
            let inherited = (0..parts.len()).fold(0, |all, place| all | of(place));
            columns.faults[at] = match op {
                Op::If | Op::Where if inherited != 0 => {
                    let holds = truths(&earlier[parts[0]]);
                    of(0) | holds & of(1) | if *op == Op::If { !holds & of(2) } else { 0 }
                }
                _ => own_faults | inherited,
            };
        }
    }
}
