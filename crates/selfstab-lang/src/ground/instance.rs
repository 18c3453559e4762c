//! The parts of an instance, in the order in which they need each other: the network, the domains,
//! the [actions](super::action), the [goal](super::goal).

use std::sync::Arc;

use itertools::Itertools;
use selfstab_base::Budget;
use selfstab_graph::Graph;
use selfstab_state::{Expr, Machine, Protocol, Variable};

use super::value::{Stop, Value};
use super::{Grounder, not_constant};
use crate::error::Mistake;
use crate::limits;
use crate::parse::syntax::Topology;
use crate::span::Span;
use crate::term::{Algorithm, Binder, Block, Term};

impl<'a> Grounder<'a> {
    /// The protocol of `algorithm`, given a value for each of its parameters but perhaps a modulus.
    pub fn instance(
        mut self,
        algorithm: &Algorithm,
        budget: Option<&'a Budget>,
    ) -> Result<Protocol, Mistake> {
        self.budget = budget;
        self.declare_channels(algorithm)?;
        self.rules(algorithm, |_| true)?;
        if !algorithm.channels.is_empty() {
            // Only the rules tell which queues there are, so they are written out once more for just those.
            let queues = self.fed_queues(algorithm.size.span).map_err(Stop::into_problem)?;
            self.allowance = limits::TERMS;
            self.rules(algorithm, |queue| queues.contains(queue))?;
        }
        for machine in 0..self.machines.len() {
            self.add_removals(machine, algorithm).map_err(Stop::into_problem)?;
            let mut lines = algorithm.priorities.iter();
            lines
                .try_for_each(|line| self.prioritize(machine, line, algorithm.size.span))
                .map_err(Stop::into_problem)?;
        }
        let mut goal = self.goal(algorithm).map_err(Stop::into_problem)?;
        self.admit_liars(&mut goal, algorithm.size.span).map_err(Stop::into_problem)?;
        let mut declarations = self.with_markers(&algorithm.declarations);
        declarations.extend(self.flag_declaration());
        self.channels
            .drain()
            .for_each(|(index, channel)| declarations[index].channel = Some(channel));
        let blocks = self.lowering.has_copies().then(|| self.blocks(algorithm)).transpose()?;
        // A read is numbered after the rules of its machine's block.
        let read_rules = blocks.map(|all| all.iter().map(|block| block.rules.len()).collect_vec());
        Protocol::new(declarations, self.variables, self.machines, goal)
            .and_then(|plain| match read_rules {
                Some(read_rules) => plain.with_copies(&read_rules),
                None => Ok(plain),
            })
            .map_err(|error| Mistake::new(algorithm.size.span, error.to_string()))
    }

    /// Makes the variables, with the queues that `exist`, and the actions of the file's own rules.
    fn rules(
        &mut self,
        algorithm: &Algorithm,
        exists: impl Fn(&Variable) -> bool,
    ) -> Result<(), Mistake> {
        let graph = self.graph()?;
        (self.variables, self.positions, self.bindings) = Default::default();
        let machine =
            |it| Machine { neighbours: graph.neighbours(it).to_vec(), ..Machine::default() };
        self.machines = (0..graph.nodes()).map(machine).collect();
        for (owner, declaration) in (0..graph.nodes()).cartesian_product(0..self.declarations.len())
        {
            self.positions.push(self.variables.len());
            let links = match self.declarations[declaration].is_link {
                true => graph.neighbours(owner).iter().copied().map(Some).collect(),
                false => vec![None],
            };
            for link in links {
                self.bind_owner(owner, link);
                if declaration < algorithm.domains.len() {
                    let domain = self.domain_of(algorithm, owner, declaration)?;
                    self.variables.push(Variable { declaration, owner, link, domain });
                } else {
                    self.variables.extend(self.new_queue(declaration, owner, link).filter(&exists));
                }
            }
        }
        self.add_flags();
        for (machine, block) in self.blocks(algorithm)?.into_iter().enumerate() {
            self.actions(machine, block).map_err(Stop::into_problem)?;
        }
        Ok(())
    }

    /// `term` in a finished `protocol` without liars or copies, once, or with each machine as its bound name. A term
    /// that has no value in any state becomes an expression that faults.
    pub fn beside(
        mut self,
        protocol: &Protocol,
        term: &Term,
        is_per_machine: bool,
    ) -> Result<Vec<Expr>, Mistake> {
        (self.variables, self.machines) = (protocol.variables().into(), protocol.machines().into());
        let kinds = (0..self.machines.len()).cartesian_product(0..self.declarations.len());
        let first =
            |kind| self.variables.partition_point(|own| (own.owner, own.declaration) < kind);
        self.positions = kinds.map(first).collect();
        let declarations = protocol.declarations().iter().enumerate();
        self.channels =
            declarations.filter_map(|(index, own)| Some((index, own.channel.clone()?))).collect();
        self.add_flags();
        let count = if is_per_machine { self.machines.len() } else { 1 };
        let unrolled = (0..count).map(|machine| {
            self.locals = Vec::from_iter(is_per_machine.then(|| Ok(Value::int(machine as i64))));
            let mut expr = self.term_if(false, term).map_err(Stop::into_problem)?.expr;
            self.absence().guard_under(&Expr::TRUE, &mut expr);
            Ok(expr)
        });
        unrolled.collect()
    }

    /// The graph that was given, or else the ring or the chain.
    pub fn graph(&mut self) -> Result<Arc<Graph>, Mistake> {
        let size = match (&self.graph, self.size) {
            (Some(graph), _) => return Ok(graph.clone()),
            (None, size) => size.ok_or_else(|| not_constant(Span::default()))?,
        };
        let outer = std::mem::replace(&mut self.frame, self.locals.len());
        let count = self.count_machines(size);
        self.frame = outer;
        Ok(self.graph.insert(Graph::line(count?, self.topology == Topology::Ring).into()).clone())
    }

    fn count_machines(&mut self, size: &Term) -> Result<usize, Mistake> {
        let count = self.constant(size)?;
        if !(2..=limits::MACHINES as i64).contains(&count) {
            let message =
                format!("there must be 2 to {} machines, and this is {count}", limits::MACHINES);
            return Err(
                Mistake::new(size.span, message).hint("check the value of each parameter here")
            );
        }
        Ok(count as usize)
    }

    /// The block of each machine.
    fn blocks<'b>(&mut self, algorithm: &'b Algorithm) -> Result<Vec<&'b Block>, Mistake> {
        const HINT: &str =
            "every machine is in exactly one block; `require` can rule out a small n";
        let mut blocks = vec![None::<&Block>; self.machines.len()];
        for block in &algorithm.blocks {
            for machine in self.machines_of(&block.machines)? {
                if let Some(earlier) = blocks[machine].replace(block) {
                    let line = self.source.line(earlier.machines.set.span);
                    let message = format!("machine {machine} already has a block, on line {line}");
                    return Err(Mistake::new(block.machines.set.span, message).hint(HINT));
                }
            }
        }
        let found = blocks.into_iter().enumerate().map(|(machine, block)| {
            block.ok_or_else(|| {
                let message = format!("machine {machine} is in no `machine` block");
                Mistake::new(algorithm.size.span, message).hint(HINT)
            })
        });
        found.collect()
    }

    fn machines_of(&mut self, binder: &Binder) -> Result<Vec<usize>, Mistake> {
        let (span, count) = (binder.set.span, self.machines.len());
        self.locals.clear();
        let mut machines = Vec::new();
        for member in self.members(&binder.set).map_err(Stop::into_problem)? {
            let index = member.value.constant().ok_or_else(|| not_constant(span))?;
            self.locals = vec![Ok(member.value)];
            if binder.filter.as_ref().map(|it| self.constant(it)).transpose()? == Some(0) {
                continue;
            }
            let machine = usize::try_from(index).ok().filter(|&machine| machine < count);
            machines.push(machine.ok_or_else(|| {
                Mistake::new(span, format!("there is no machine {index}"))
                    .hint(format!("the machines are 0..{}", count - 1))
            })?);
        }
        Ok(machines)
    }
}
