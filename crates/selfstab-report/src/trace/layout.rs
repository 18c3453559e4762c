//! Which value of a state is whose.
//!
//! A state has machine 0's values, then machine 1's, and so on. A machine has one for each
//! variable, for a link variable one for each neighbour, for a channel one for each queue that leads to it,
//! and of the copies of a variable one for each neighbour from which it reads that.

use std::ops::Range;

use selfstab_state::{Declaration, Kind, NONE, Protocol};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub declarations: Vec<Declaration>,
    /// Those of each machine. A ring or chain of plain numbers keeps none.
    pub neighbours: Vec<Vec<usize>>,
    /// What each machine is called, if the run is on a graph that was given.
    pub nodes: Vec<String>,
    /// Where the values of each machine and variable begin, and then where they all end.
    starts: Vec<usize>,
    /// The neighbour that each value is for, if any. That of a queue is its sender.
    pub links: Vec<Option<usize>>,
}

impl Layout {
    pub fn of(protocol: &Protocol, nodes: Vec<String>) -> Self {
        let is_plain = nodes.is_empty()
            && protocol.domains().all(|it| !it.contains(NONE))
            && protocol.declarations().iter().all(|it| !it.is_link && it.kind != Kind::Symbol);
        let shown = |it: &Declaration| Declaration {
            constant: false,
            is_shared: false,
            is_ghost: false,
            is_pointer: it.is_pointer && !is_plain,
            ..it.clone()
        };
        let shown = |own: &Declaration| match &own.copy_of {
            Some(original) => shown(original).of_copies(),
            None => shown(own),
        };
        let neighbours =
            protocol.machines().iter().filter(|_| !is_plain).map(|it| it.neighbours.clone());
        Self::new(
            protocol.shown_declarations().iter().map(shown).collect(),
            protocol.machines().len(),
            neighbours.collect(),
            nodes,
            |machine, channel| {
                let owns =
                    protocol.machines()[machine].owns.iter().map(|&own| &protocol.variables()[own]);
                owns.filter(|own| own.declaration == channel)
                    .filter_map(|queue| queue.link)
                    .collect()
            },
        )
    }

    /// `senders` gives the neighbours from which a machine has queues, or copies, of the declaration at some position.
    pub fn new(
        declarations: Vec<Declaration>,
        machines: usize,
        neighbours: Vec<Vec<usize>>,
        nodes: Vec<String>,
        senders: impl Fn(usize, usize) -> Vec<usize>,
    ) -> Self {
        let (mut starts, mut links) = (vec![0], Vec::new());
        for (machine, (variable, declaration)) in
            itertools::iproduct!(0..machines, declarations.iter().enumerate())
        {
            match (
                declaration.kind == Kind::Queue || declaration.copy_of.is_some(),
                declaration.is_link,
            ) {
                (true, _) => links.extend(senders(machine, variable).into_iter().map(Some)),
                (_, true) => {
                    links.extend(neighbours.get(machine).into_iter().flatten().copied().map(Some))
                }
                (_, false) => links.push(None),
            }
            starts.push(links.len());
        }
        Self { declarations, neighbours, nodes, starts, links }
    }

    pub fn machines(&self) -> usize {
        (self.starts.len() - 1) / self.declarations.len()
    }

    pub fn has_queues(&self) -> bool {
        self.declarations.iter().any(|declaration| declaration.kind == Kind::Queue)
    }

    /// Where a machine's values of one variable are in a state.
    pub fn place(&self, machine: usize, variable: usize) -> Range<usize> {
        let index = machine * self.declarations.len()
            + (0..self.declarations.len()).nth(variable).expect("a variable of the trace");
        self.starts[index]..self.starts[index + 1]
    }

    /// Where that for one `neighbour` is, if the machine has one.
    pub fn place_for(&self, machine: usize, variable: usize, neighbour: usize) -> Option<usize> {
        self.place(machine, variable).find(|&place| self.links[place] == Some(neighbour))
    }

    /// The machine that each value of a state belongs to.
    pub fn owners(&self) -> impl Iterator<Item = usize> {
        let lengths = self.starts.windows(2).map(|ends| ends[1] - ends[0]).enumerate();
        lengths.flat_map(|(index, length)| {
            std::iter::repeat_n(index / self.declarations.len(), length)
        })
    }

    /// The declaration of each value of a state, and its name, such as `S[2]` or `r[0,1]`.
    pub fn columns(&self) -> impl Iterator<Item = (&Declaration, String)> {
        let places = itertools::iproduct!(0..self.machines(), self.declarations.iter().enumerate());
        places.flat_map(|(machine, (variable, declaration))| {
            let links = self.links[self.place(machine, variable)].iter();
            links.map(move |&link| (declaration, declaration.name_at(machine, link)))
        })
    }
}
