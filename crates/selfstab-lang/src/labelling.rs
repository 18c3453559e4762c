//! What a file can tell of the numbers of its machines.
//!
//! Every value gets a *sort*. Values that are compared, assigned, listed or passed for one another
//! share theirs. A sort is an *index* if one of its values names a machine, and a *number* if one is
//! ordered, computed, or written as a figure other than 0. If no sort is both, then renumbering the
//! machines and every value of an index sort alike maps each run to a run on the renumbered graph.
//! If an index sort also holds the figure 0, that is so only for the renumberings that keep 0.
//! docs/methods/graphs.md has the argument.

use std::collections::HashMap;

use selfstab_graph::Labelling;
use selfstab_state::{BinaryOp, FoldOp};

use crate::term::{Algorithm, Attribute, Binder, Members, Scalar, Set, Term};

/// The uses of a sort, as bits.
const INDEX: u8 = 1;
const NUMBER: u8 = 2;
const ZERO: u8 = 4;

/// The labelling of `algorithm`, and for each of its declarations whether it is of an index sort.
pub(crate) fn analyse(algorithm: &Algorithm) -> (Labelling, Vec<bool>) {
    let mut sorts = Sorts {
        algorithm,
        parents: Vec::new(),
        uses: Vec::new(),
        locals: Vec::new(),
        definitions: HashMap::new(),
        fields: HashMap::new(),
    };
    // The first sorts are those of the declarations.
    let declarations = 0..algorithm.declarations.len();
    declarations.clone().for_each(|_| _ = sorts.fresh(0));
    for (declaration, domain) in algorithm.domains.iter().enumerate() {
        sorts.locals = vec![sorts.fresh(INDEX), sorts.fresh(INDEX)];
        let members = sorts.set(domain);
        sorts.unify(declaration, members);
    }
    for channel in &algorithm.channels {
        let fields = channel.fields.iter().map(|(_, domain)| sorts.set(domain)).collect();
        sorts.fields.insert(channel.declaration, fields);
    }
    for starts in &algorithm.starts {
        sorts.locals = vec![sorts.fresh(INDEX), sorts.fresh(INDEX)];
        let members = sorts.set(&starts.set);
        sorts.unify(starts.declaration, members);
    }
    for (declaration, first) in &algorithm.first_values {
        sorts.locals = vec![sorts.fresh(INDEX), sorts.fresh(INDEX)];
        let value = sorts.term(first);
        sorts.unify(*declaration, value);
    }
    for block in &algorithm.blocks {
        sorts.locals.clear();
        let machine = sorts.bind(&block.machines);
        sorts.mark(machine, INDEX);
        for rule in &block.rules {
            rule.binders.iter().for_each(|binder| _ = sorts.bind(binder));
            if let Some(receive) = &rule.receive {
                sorts.using([&receive.sender], INDEX);
                sorts.locals.extend(&sorts.fields[&receive.channel]);
                receive.binders.iter().for_each(|binder| _ = sorts.bind(binder));
            }
            sorts.term(&rule.guard);
            if let Some((binder, weight)) = &rule.random {
                sorts.bind(binder);
                sorts.using(weight, NUMBER);
            }
            for assignment in &rule.assignments {
                sorts.using([&assignment.machine].into_iter().chain(&assignment.link), INDEX);
                let value = sorts.term(&assignment.value);
                sorts.unify(assignment.variable, value);
            }
            for send in &rule.sends {
                sorts.using([&send.receiver], INDEX);
                for (field, value) in send.values.iter().enumerate() {
                    let value = sorts.term(value);
                    sorts.unify(sorts.fields[&send.channel][field], value);
                }
            }
            sorts.locals.truncate(1);
        }
    }
    for response in &algorithm.responses {
        sorts.locals.clear();
        response.binders.iter().for_each(|(binder, _)| _ = sorts.bind(binder));
        sorts.using([&response.trigger, &response.reply], 0);
    }
    sorts.locals.clear();
    let Algorithm { legal, claims, start, assumptions, .. } = algorithm;
    let claims = claims.iter().map(|claim| &claim.condition);
    sorts.using([legal].into_iter().chain(claims).chain(start).chain(assumptions), 0);

    let has = |both: u8| sorts.uses.iter().any(|uses| uses & both == both);
    let labelling = match (has(INDEX | NUMBER), has(INDEX | ZERO)) {
        (true, _) => Labelling::Labelled,
        (_, true) => Labelling::Rooted,
        _ => Labelling::Unlabelled,
    };
    let is_index = |declaration| {
        let root = sorts.root(declaration);
        sorts.uses[root] & INDEX != 0
    };
    (labelling, declarations.map(is_index).collect())
}

type Sort = usize;

/// A union-find forest of sorts. A root has the uses of its whole tree.
struct Sorts<'a> {
    algorithm: &'a Algorithm,
    parents: Vec<Sort>,
    uses: Vec<u8>,
    locals: Vec<Sort>,
    /// For each `let` met so far, by whether it is a set and by its index: its arguments and result.
    definitions: HashMap<(bool, usize), (Vec<Sort>, Sort)>,
    /// For the declaration of each channel, the sorts of its fields.
    fields: HashMap<usize, Vec<Sort>>,
}

impl Sorts<'_> {
    fn fresh(&mut self, uses: u8) -> Sort {
        self.parents.push(self.uses.len());
        self.uses.push(uses);
        self.uses.len() - 1
    }

    fn root(&mut self, mut sort: Sort) -> Sort {
        while self.parents[sort] != sort {
            self.parents[sort] = self.parents[self.parents[sort]];
            sort = self.parents[sort];
        }
        sort
    }

    fn mark(&mut self, sort: Sort, uses: u8) {
        let root = self.root(sort);
        self.uses[root] |= uses;
    }

    fn unify(&mut self, one: Sort, other: Sort) -> Sort {
        let (one, other) = (self.root(one), self.root(other));
        self.uses[one] |= self.uses[other];
        self.parents[other] = one;
        one
    }

    /// Notes this use of each of `terms`, and returns the sort of a number that is made from them.
    fn using<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>, uses: u8) -> Sort {
        for term in terms {
            let sort = self.term(term);
            self.mark(sort, uses);
        }
        self.fresh(NUMBER)
    }

    /// The one sort of all `terms`.
    fn common(&mut self, terms: &[Term]) -> Sort {
        terms.iter().fold(self.fresh(0), |all, term| {
            let sort = self.term(term);
            self.unify(all, sort)
        })
    }

    fn bind(&mut self, binder: &Binder) -> Sort {
        let sort = self.set(&binder.set);
        self.locals.push(sort);
        self.using(&binder.filter, 0);
        sort
    }

    /// Booleans count as numbers. The checker has kept them from being indices.
    fn term(&mut self, term: &Term) -> Sort {
        match &*term.form {
            Scalar::Int(0) => self.fresh(ZERO),
            Scalar::Atom(_) => self.fresh(0),
            Scalar::Local(index) => self.locals[*index],
            Scalar::Of(Attribute::Variable(declaration), machine) => {
                self.using([machine], INDEX);
                *declaration
            }
            Scalar::Link(declaration, ends) => {
                self.using(ends, INDEX);
                *declaration
            }
            Scalar::Next(variable) => self.term(variable),
            Scalar::Of(_, machine) => self.using([machine], INDEX),
            Scalar::Distance(ends) => self.using(ends, INDEX),
            Scalar::Use(index, arguments) => self.definition(false, *index, arguments),
            Scalar::Binary(BinaryOp::Eq | BinaryOp::Ne, sides) => {
                self.common(sides);
                self.fresh(NUMBER)
            }
            Scalar::Member(member, set) => {
                let (member, set) = (self.term(member), self.set(set));
                self.unify(member, set);
                self.fresh(NUMBER)
            }
            Scalar::If([condition, branches @ ..]) => {
                self.term(condition);
                self.common(branches)
            }
            Scalar::Unary(_, operand) => self.using([operand], NUMBER),
            Scalar::Binary(_, operands) | Scalar::Power(operands) => self.using(operands, NUMBER),
            Scalar::Fold(_, terms) => self.using(terms, NUMBER),
            Scalar::Quantifier(
                FoldOp::Sum | FoldOp::Min | FoldOp::Max | FoldOp::All | FoldOp::Any,
                binder,
                term,
            ) => {
                self.bind(binder);
                let result = self.using([term], NUMBER);
                self.locals.pop();
                result
            }
            Scalar::Messages(_, queue, filter, term) => {
                self.using(&queue.ends, INDEX);
                let (outer, position) = (self.locals.len(), self.fresh(NUMBER));
                self.locals.extend([position].iter().chain(&self.fields[&queue.channel]));
                let result = self.using(filter.iter().chain([term]), NUMBER);
                self.locals.truncate(outer);
                result
            }
            Scalar::Int(_)
            | Scalar::Parameter(_)
            | Scalar::Metric(_)
            | Scalar::Terminal
            | Scalar::Distinct(_) => self.fresh(NUMBER),
        }
    }

    /// The sort of its members.
    fn set(&mut self, set: &Set) -> Sort {
        match &*set.form {
            Members::Range(ends) => match (&*ends[0].form, self.is_last_machine(&ends[1])) {
                (Scalar::Int(0), true) => self.fresh(0),
                (Scalar::Int(1), true) => self.fresh(ZERO),
                _ => self.using(ends, NUMBER),
            },
            Members::Listed(members) => self.common(members),
            Members::Neighbours(machine) => {
                self.using([machine], INDEX);
                self.fresh(INDEX)
            }
            Members::Use(index, arguments) => self.definition(true, *index, arguments),
            Members::If(condition, branches) => {
                self.term(condition);
                self.both(branches)
            }
            Members::Union(parts) => self.both(parts),
        }
    }

    fn both(&mut self, [one, other]: &[Set; 2]) -> Sort {
        let (one, other) = (self.set(one), self.set(other));
        self.unify(one, other)
    }

    /// Whether `term` is `n - 1`, for the n of `graph n`.
    fn is_last_machine(&self, term: &Term) -> bool {
        let Scalar::Binary(BinaryOp::Sub, [left, right]) = &*term.form else { return false };
        let forms = (&*left.form, &*right.form, &*self.algorithm.size.form);
        matches!(forms, (Scalar::Parameter(left), Scalar::Int(1), Scalar::Parameter(size)) if left == size)
    }

    /// All uses of a `let` share their sorts, which can only make more of them equal.
    fn definition(&mut self, is_set: bool, index: usize, arguments: &[Term]) -> Sort {
        let given: Vec<Sort> = arguments.iter().map(|argument| self.term(argument)).collect();
        if let Some((known, result)) = self.definitions.get(&(is_set, index)).cloned() {
            known.into_iter().zip(given).for_each(|(known, given)| _ = self.unify(known, given));
            return result;
        }
        let (bodies, outer) =
            (&self.algorithm.definitions, std::mem::replace(&mut self.locals, given));
        let result =
            if is_set { self.set(&bodies.sets[index]) } else { self.term(&bodies.values[index]) };
        self.definitions
            .insert((is_set, index), (std::mem::replace(&mut self.locals, outer), result));
        result
    }
}
