//! An `unknown` of one machine. It becomes one action without assignments, whose guard also asks a
//! *marker*: a further variable, which says whether the missing rules offer a move. So `priority`, `fair`
//! and `privileged` treat it as they treat any rule.

use selfstab_state::{Declaration, Domain, Expr, Kind, Variable};

use super::value::{Stop, Value};
use super::{Grounded, Grounder};
use crate::error::Mistake;
use crate::term::{Term, Unknown};

/// Where one machine has an `unknown`.
#[derive(Clone, Debug)]
pub struct Hole {
    /// The line of that unknown.
    pub line: usize,
    /// The machine.
    pub machine: usize,
    /// The position of the action that stands for it, among those of the machine.
    pub action: usize,
    /// The variable that is 1 where the missing rules offer a move. Markers follow all real variables.
    pub marker: usize,
    /// The variables that it is said to read.
    pub reads: Vec<usize>,
    /// The variables that it writes.
    pub writes: Vec<usize>,
}

impl Grounder<'_> {
    /// The declarations of the file, and that of the markers if there are any.
    pub(super) fn with_markers(&self, declarations: &[Declaration]) -> Vec<Declaration> {
        let has_holes = self.holes.as_ref().is_some_and(|holes| !holes.is_empty());
        let markers = has_holes.then(|| Declaration::new("unknown", Kind::Boolean, Vec::new()));
        declarations.iter().cloned().chain(markers).collect()
    }

    /// Notes that the next action of `machine` stands for `unknown`, and adds its marker to its `guard`.
    pub(super) fn hole(&mut self, machine: usize, unknown: &Unknown, guard: Value) -> Grounded {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for term in &unknown.reads {
            reads.push(self.column(term)?);
        }
        for term in &unknown.writes {
            let variable = self.column(term)?;
            let Variable { declaration, owner, .. } = self.variables[variable];
            let Declaration { name, constant, is_shared, .. } = &self.declarations[declaration];
            let problem = match owner == machine || *is_shared {
                _ if *constant => "which is a constant",
                _ if writes.contains(&variable) => "which it names twice",
                false => "which is not its own",
                true => {
                    writes.push(variable);
                    continue;
                }
            };
            let message = format!("machine {machine} writes {name}[{owner}], {problem}");
            return Err(Stop::Refused(Mistake::new(term.span, message)));
        }
        let (line, marker) = (self.source.line(unknown.keyword), self.variables.len());
        let action = self.machines[machine].actions.len();
        let hole = Hole { line, machine, action, marker, reads, writes };
        self.holes.iter_mut().for_each(|holes| holes.push(hole.clone()));
        let declaration = self.declarations.len();
        let domain = Domain::range(0, 1).expect("it has two values");
        self.variables.push(Variable { declaration, owner: machine, link: None, domain });
        Ok(Value::and(guard, Value::leaf(Expr::Var(marker))))
    }

    fn column(&mut self, term: &Term) -> Result<usize, Stop> {
        let Expr::Var(variable) = self.term(term)?.expr else {
            let mistake = Mistake::new(term.span, "this index depends on the state");
            return Err(Stop::Refused(mistake.hint("an unknown lists each variable that it uses")));
        };
        Ok(variable)
    }
}
