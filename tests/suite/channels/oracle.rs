//! What a file with channels means, from the words of the guide. A queue is a list here, and nothing of the product is used.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use selfstab::Demon;

use super::files::{Bit, File, Legal, Peer, Rule, SHOWN};

type Message = Vec<u8>;

/// The receiver, the channel and the sender.
type Link = (usize, usize, usize);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    bits: Vec<u8>,
    queues: BTreeMap<Link, Vec<Message>>,
}

/// Something that fairness may ask a move to be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tag {
    /// By one of this machine's rules.
    Own(usize),
    /// By one that the `fair` line names; for this `j`, if it has `each`.
    Fair(usize, Option<usize>),
    Receives(Link, Message),
}

#[derive(Clone, Default)]
pub struct Move {
    pub machine: usize,
    pub tags: Vec<Tag>,
    label: &'static str,
    bit: Option<u8>,
    taken: Option<(Link, Message)>,
    sent: Vec<(Link, Message)>,
}

impl File {
    /// The ordered pairs on which some rule can send. A rule cannot if it receives from none of them.
    fn links(&self) -> BTreeSet<Link> {
        let mut links = None::<BTreeSet<Link>>;
        loop {
            let mut fed = BTreeSet::new();
            for (machine, rule, each) in self.instances() {
                let peers = |peer| [0, 1].map(|bit| self.peer(machine, peer, each, bit));
                let can_receive =
                    rule.receive.zip(links.as_ref()).is_none_or(|((channel, from), links)| {
                        peers(from).iter().any(|&from| links.contains(&(machine, channel, from)))
                    });
                for &(channel, _, to) in rule.sends.iter().filter(|_| can_receive) {
                    fed.extend(peers(to).map(|to| (to, channel, machine)));
                }
            }
            if links.replace(fed.clone()).as_ref() == Some(&fed) {
                return fed;
            }
        }
    }

    /// Each machine with each of its rules, and each value of that rule's `for`.
    fn instances(&self) -> impl Iterator<Item = (usize, &Rule, Option<usize>)> {
        self.rules.iter().enumerate().flat_map(move |(machine, rules)| {
            rules.iter().flat_map(move |rule| {
                let each =
                    self.neighbours[machine].iter().map(|&other| rule.has_for.then_some(other));
                each.dedup().map(move |each| (machine, rule, each))
            })
        })
    }

    fn peer(&self, machine: usize, peer: Peer, each: Option<usize>, bit: u8) -> usize {
        let around = &self.neighbours[machine];
        match (peer, bit) {
            (Peer::Each, _) => each.unwrap(),
            (Peer::First, _) | (Peer::Computed, 0) => around[0],
            _ => around[around.len() - 1],
        }
    }

    /// Every state, unless they are more than `most`.
    pub fn states(&self, most: usize) -> Option<Vec<State>> {
        let contents = |&(_, channel, _): &Link| {
            let channel = &self.channels[channel];
            let messages = vec![0..2_u8; channel.fields.len()]
                .into_iter()
                .multi_cartesian_product()
                .collect_vec();
            let lists = (0..=channel.capacity).flat_map(|length| {
                vec![messages.clone(); length].into_iter().multi_cartesian_product()
            });
            lists.filter(|list| !channel.is_unordered || list.is_sorted()).collect_vec()
        };
        let (links, n) = (self.links(), self.neighbours.len());
        let contents = links.iter().map(contents).collect_vec();
        (contents.iter().map(Vec::len).fold(1 << n, usize::saturating_mul) <= most).then(|| {
            let bits = vec![0..2_u8; n].into_iter().multi_cartesian_product();
            let states = bits.cartesian_product(contents.into_iter().multi_cartesian_product());
            states
                .map(|(bits, lists)| State {
                    bits,
                    queues: links.iter().copied().zip(lists).collect(),
                })
                .collect()
        })
    }

    /// The different messages that can be received next from a queue.
    fn offered(&self, state: &State, link: Link) -> Vec<Message> {
        let reach = if self.channels[link.1].is_unordered { usize::MAX } else { 1 };
        state.queues.get(&link).into_iter().flatten().take(reach).unique().cloned().collect()
    }

    pub fn moves(&self, state: &State) -> Vec<Move> {
        let mut moves = Vec::new();
        for (machine, rule, each) in self.instances() {
            let own = state.bits[machine];
            let peer = |peer| self.peer(machine, peer, each, own);
            let received = rule.receive.map_or(vec![None], |(channel, from)| {
                let link = (machine, channel, peer(from));
                self.offered(state, link).into_iter().map(|message| Some((link, message))).collect()
            });
            for taken in received {
                let value = |bit| match bit {
                    Bit::Constant(value) => value,
                    Bit::Own => own,
                    Bit::Flipped => 1 - own,
                    Bit::Field(field) => taken.as_ref().unwrap().1[field],
                    Bit::Backlog => state.length((peer(Peer::Last), 0, machine)) as u8 % 2,
                };
                if rule.guard.is_some_and(|[left, right]| value(left) != value(right)) {
                    continue;
                }
                let sent = rule.sends.iter().map(|(channel, values, to)| {
                    ((peer(*to), *channel, machine), values.iter().map(|&bit| value(bit)).collect())
                });
                let (sent, bit) = (sent.collect(), rule.assigned.map(value));
                let fair = self.fair.filter(|line| line.0 == rule.label);
                let tags = [Tag::Own(machine)]
                    .into_iter()
                    .chain(fair.map(|(_, _, is_each)| Tag::Fair(machine, each.filter(|_| is_each))))
                    .chain(taken.clone().map(|(link, message)| Tag::Receives(link, message)));
                moves.push(Move {
                    machine,
                    tags: tags.collect(),
                    label: rule.label,
                    bit,
                    taken,
                    sent,
                });
            }
        }
        for &link in state.queues.keys() {
            for message in self.offered(state, link) {
                let removal = Move {
                    machine: link.0,
                    taken: Some((link, message.clone())),
                    ..Move::default()
                };
                if moves.iter().all(|other| other.taken != removal.taken) {
                    moves
                        .push(Move { tags: vec![Tag::Receives(link, message)], ..removal.clone() });
                }
                moves.extend(self.channels[link.1].is_lossy.then_some(removal));
            }
        }
        let urgent = moves.iter().filter(|own| self.has_priority && own.label == "a");
        let urgent = urgent.map(|own| own.machine).collect_vec();
        moves.retain(|own| own.label != "b" || !urgent.contains(&own.machine));
        moves
    }

    /// The choices of `demon` among `moves`.
    pub fn choices<'m>(&self, demon: Demon, moves: &'m [Move]) -> Vec<Vec<&'m Move>> {
        let privileged = moves.iter().map(|own| own.machine).sorted().dedup().collect_vec();
        let is_allowed = |movers: &Vec<usize>| match demon {
            Demon::Distributed => true,
            Demon::Synchronous => *movers == privileged,
            Demon::LocallyCentral => movers
                .iter()
                .tuple_combinations()
                .all(|(one, other)| !self.neighbours[*one].contains(other)),
            _ => movers.len() == 1,
        };
        let sets = privileged.iter().copied().powerset().skip(1).filter(is_allowed);
        let of_machine = |machine| moves.iter().filter(|own| own.machine == machine).collect_vec();
        sets.flat_map(|movers| movers.into_iter().map(of_machine).multi_cartesian_product())
            .collect()
    }

    /// Messages are removed first, and then those sent are added, as long as there is room.
    pub fn after(&self, state: &State, moves: &[&Move]) -> State {
        let mut next = state.clone();
        for own in moves {
            next.bits[own.machine] = own.bit.unwrap_or(state.bits[own.machine]);
            if let Some((link, message)) = &own.taken {
                let queue = next.queues.get_mut(link).unwrap();
                queue.remove(queue.iter().position(|other| other == message).unwrap());
            }
        }
        for (link, message) in moves.iter().flat_map(|own| &own.sent) {
            let (queue, channel) = (next.queues.get_mut(link).unwrap(), &self.channels[link.1]);
            queue.push(message.clone());
            queue.truncate(channel.capacity);
            if channel.is_unordered {
                queue.sort();
            }
        }
        next
    }

    pub fn meets_legal(&self, state: &State) -> bool {
        let mut first = state.queues.iter().filter(|(link, _)| link.1 == 0).map(|(_, queue)| queue);
        match self.legal {
            Legal::Everything => true,
            Legal::Agreement => state.bits.iter().all_equal(),
            Legal::Zeros => !state.bits.contains(&1),
            Legal::Clean => first.flatten().all(|message| message[0] == 0),
            Legal::Sparse => first.flatten().count() <= 1,
            Legal::Sorted => first.all(|queue| queue.is_sorted_by_key(|message| message[0])),
        }
    }

    pub fn breaks_claim(&self, state: &State, moves: &[&Move], next: &State) -> bool {
        let has_moved = |own: &&Move| own.machine < 2 && own.tags.contains(&Tag::Own(own.machine));
        self.has_claim
            && state.length((1, 0, 0)) != next.length((1, 0, 0))
            && !moves.iter().any(has_moved)
    }

    /// `state` as a user would write it.
    pub fn written(&self, state: &State) -> String {
        let of_machine = |(machine, bit): (usize, &u8)| {
            let queues =
                state.queues.iter().filter(|(link, _)| link.0 == machine).map(|(link, queue)| {
                    let fields = &self.channels[link.1].fields;
                    let shown = |message: &Message| {
                        format!(
                            "({})",
                            fields
                                .iter()
                                .zip(message)
                                .map(|(&of, &bit)| SHOWN[of][bit as usize])
                                .format(", ")
                        )
                    };
                    format!("<{}>", queue.iter().map(shown).format(" "))
                });
            [bit.to_string()].into_iter().chain(queues).join("/")
        };
        state.bits.iter().enumerate().map(of_machine).join(", ")
    }
}

impl State {
    fn length(&self, link: Link) -> usize {
        self.queues.get(&link).map_or(0, Vec::len)
    }

    /// In how many machines it differs from `other`. A queue counts with its receiver.
    pub fn distance(&self, other: &Self) -> usize {
        let bits = self.bits.iter().zip(&other.bits).positions(|(one, other)| one != other);
        let queues = self.queues.iter().filter(|(link, queue)| other.queues[link] != **queue);
        bits.chain(queues.map(|(link, _)| link.0)).unique().count()
    }
}
