//! An expression that is given beside a file, to be shown along a run.

use std::sync::Arc;

use selfstab_graph::Graph;
use selfstab_state::{Declaration, Expr, Lowering, Protocol};

use crate::error::Mistake;
use crate::source::Source;
use crate::term::Term;
use crate::{Error, Params, Program, SourceError, check, parse};

/// The name that stands for each machine in turn.
const MACHINE: &str = "i";

/// A value that a state has, or that it has for each machine. It may read all that `legal` may.
#[derive(Debug)]
pub struct Watch {
    program: Program,
    term: Term,
    /// Its text as a name, and how its values are shown.
    pub shown: Declaration,
    /// Whether it has a value for each machine.
    pub is_per_machine: bool,
}

impl Watch {
    /// Reads `text`, with the names of `program`. It is for each machine if it is the name of a function
    /// of one argument, or if it uses `i` without binding that.
    pub fn parse(text: &str, program: &Program) -> Result<Self, SourceError> {
        let source = Source::new(text.trim())?;
        let text = source.text();
        let read = |code: &str, machine: Option<&'static str>| {
            let nodes = parse::expressions(code)?;
            if let Some(second) = nodes.get(1) {
                let mistake = Mistake::new(second.span, "expected one value, found a list");
                return Err(mistake.hint("watch each of them apart"));
            }
            let labels = &program.parts().1.definitions.labels;
            let (term, shown) = check::watch(&nodes[0], program.scope(), labels, machine)?;
            let shown = Declaration { name: selfstab_base::text::one_line(text), ..shown };
            Ok(Self { program: program.clone(), term, shown, is_per_machine: machine.is_some() })
        };
        let is_name = text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let found = read(text, None).or_else(|mistake| match is_name {
            true => read(&format!("{text}({MACHINE})"), Some(MACHINE)).map_err(|_| mistake),
            false => read(text, Some(MACHINE)),
        });
        found.map_err(|mistake| source.locate(mistake))
    }

    /// Its expression in `protocol`, or one for each machine. That is the instance with these `params`
    /// on this `graph`.
    pub fn unroll(
        &self,
        protocol: &Protocol,
        params: &Params,
        graph: Option<&Arc<Graph>>,
    ) -> Result<Vec<Expr>, Error> {
        let program = self.program.under(protocol.goal().lowering);
        let grounder = program.settle(params, graph, None)?;
        // Conditions speak of the rules as they are written, and not of their variants for lies or copies.
        let plain = || program.under(Lowering::default()).instantiate_on(params, graph, None);
        let plain = (!program.lowering().is_plain()).then(plain).transpose()?;
        // The place of a mistake may be in either text.
        let unplaced = |mistake: Mistake| Mistake::new(Default::default(), mistake.message());
        let mut values = grounder
            .beside(plain.as_ref().unwrap_or(protocol), &self.term, self.is_per_machine)
            .map_err(|mistake| self.program.locate(unplaced(mistake)))?;
        protocol.on_true_values(&mut values);
        Ok(values)
    }
}
