//! The contents of a bounded queue, as one number.
//!
//! Messages are numbered from 0. Each sequence of them that fits, or each multiset if the queue is unordered,
//! has exactly one number, and the empty queue has 0. So a queue is an ordinary variable, no two of whose values mean the same.

/// What stands for a message where there is none.
pub const NO_MESSAGE: i64 = -1;

/// What the queues of one channel can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Queue {
    messages: u16,
    capacity: u8,
    is_unordered: bool,
}

/// An operation whose left operand is the contents of a queue. None of them can fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QueueOp {
    /// The message at a position, counted from the front, or [`NO_MESSAGE`]. Unordered ones stand in rising order.
    At,
    /// The contents with a message added, unless the queue is full or that is [`NO_MESSAGE`].
    Add,
    /// The contents without the message at a position, if there is one.
    Take,
}

impl Queue {
    /// The most messages that a channel may tell apart.
    pub const MAX_MESSAGES: u64 = 1 << 12;
    /// The most messages that a queue may hold.
    pub const MAX_CAPACITY: u64 = 64;
    /// The most contents that it may have.
    pub const MAX_CONTENTS: u64 = 1 << 31;

    /// One for so many different `messages`, unless that passes a limit.
    pub fn new(messages: u64, capacity: u64, is_unordered: bool) -> Option<Self> {
        let fits = (1..=Self::MAX_MESSAGES).contains(&messages)
            && (1..=Self::MAX_CAPACITY).contains(&capacity);
        let queue = Self { messages: messages as u16, capacity: capacity as u8, is_unordered };
        (fits && queue.count_contents() <= Self::MAX_CONTENTS).then_some(queue)
    }

    /// How many different messages there are.
    pub fn count_messages(self) -> i64 {
        self.messages.into()
    }

    /// How many messages it holds at most.
    pub fn capacity(self) -> usize {
        self.capacity.into()
    }

    /// Whether any of its messages may be received next.
    pub fn is_unordered(self) -> bool {
        self.is_unordered
    }

    /// How many different contents it can have.
    pub fn count_contents(self) -> u64 {
        let messages = u64::from(self.messages);
        if self.is_unordered {
            multisets(messages + 1, self.capacity())
        } else {
            (0..self.capacity)
                .fold(1, |shorter, _| messages.saturating_mul(shorter).saturating_add(1))
        }
    }

    /// The number of these `messages`, which must fit.
    ///
    /// A sequence is a numeral with the digits from 1 up, whose least significant place is the front. A multiset
    /// is sorted, has 0 for each free place, and is numbered by the combinatorial number system.
    pub fn number(self, messages: &[i64]) -> i64 {
        if !self.is_unordered {
            let base = self.count_messages();
            return messages.iter().rfold(0, |rest, message| 1 + message + base * rest);
        }
        let mut sorted = messages.to_vec();
        sorted.sort_unstable();
        let places = sorted.iter().rev().zip((1..=self.capacity()).rev());
        places.map(|(&message, place)| multisets(message as u64 + 1, place) as i64).sum()
    }

    /// The messages that have the number `contents`, from the front.
    pub fn messages(self, contents: i64) -> Vec<i64> {
        let (mut rest, mut messages) = (self.clamped(contents), Vec::new());
        if !self.is_unordered {
            return self.sequence(rest).collect();
        }
        for place in (1..=self.capacity()).rev() {
            // The greatest digit whose predecessors leave something of the rest, by bisection.
            let (mut digit, mut above) = (0, u64::from(self.messages) + 1);
            while digit + 1 < above {
                let middle = digit.midpoint(above);
                *(if multisets(middle, place) <= rest as u64 { &mut digit } else { &mut above }) =
                    middle;
            }
            if digit == 0 {
                break;
            }
            rest -= multisets(digit, place) as i64;
            messages.insert(0, digit as i64 - 1);
        }
        messages
    }

    /// The result of `op`. It means nothing for a number that is no contents, but is still a number.
    pub fn apply(self, op: QueueOp, contents: i64, operand: i64) -> i64 {
        let (contents, base) = (self.clamped(contents), self.count_messages());
        let position = usize::try_from(operand).unwrap_or(usize::MAX);
        match (op, self.is_unordered) {
            (QueueOp::Add, _) if !(0..base).contains(&operand) => contents,
            (QueueOp::At, false) => self.sequence(contents).nth(position).unwrap_or(NO_MESSAGE),
            (QueueOp::Take, false) if position == 0 => (contents - 1).max(0) / base,
            (QueueOp::Add, false) => match self.sequence(contents).count() {
                length if length == self.capacity() => contents,
                length => contents + (operand + 1) * base.pow(length as u32),
            },
            (QueueOp::At, true) => {
                self.messages(contents).get(position).copied().unwrap_or(NO_MESSAGE)
            }
            (QueueOp::Take, _) => {
                let mut messages = self.messages(contents);
                if position < messages.len() {
                    messages.remove(position);
                }
                self.number(&messages)
            }
            (QueueOp::Add, true) => {
                let mut messages = self.messages(contents);
                messages.extend((messages.len() < self.capacity()).then_some(operand));
                self.number(&messages)
            }
        }
    }

    fn clamped(self, contents: i64) -> i64 {
        contents.clamp(0, Self::MAX_CONTENTS as i64)
    }

    /// The messages of ordered `contents`.
    fn sequence(self, contents: i64) -> impl Iterator<Item = i64> {
        let base = self.count_messages();
        let rests = std::iter::successors(Some(contents), move |rest| Some((rest - 1) / base));
        rests.take_while(|&rest| rest > 0).take(self.capacity()).map(move |rest| (rest - 1) % base)
    }
}

/// How many multisets of this `size` there are over so many `values`, if that is not far past every limit.
fn multisets(values: u64, size: usize) -> u64 {
    (0..size as u64).fold(1, |count, taken| (count * (values + taken) / (taken + 1)).min(1 << 40))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn each_contents_has_one_number_and_the_operations_are_those_of_a_list() {
        for (messages, capacity, is_unordered) in itertools::iproduct!(1..5, 1..5, [false, true]) {
            let queue = Queue::new(messages as u64, capacity as u64, is_unordered).unwrap();
            let normal = |mut list: Vec<i64>| {
                list.sort_by_key(|&message| message * i64::from(is_unordered));
                list
            };
            let lists = (0..=capacity)
                .flat_map(|length| vec![0..messages; length].into_iter().multi_cartesian_product());
            let lists = lists.map(normal).unique().collect_vec();
            let numbers = lists.iter().map(|list| queue.number(list)).sorted();
            assert!(numbers.eq(0..queue.count_contents() as i64), "{queue:?}");
            for (list, message) in lists.iter().cartesian_product(0..messages) {
                let result = |op, operand| queue.apply(op, queue.number(list), operand);
                assert_eq!(queue.messages(result(QueueOp::Add, NO_MESSAGE)), *list);
                let at = list.get(message as usize).copied().unwrap_or(NO_MESSAGE);
                assert_eq!(result(QueueOp::At, message), at);
                let longer = list.iter().copied().chain([message]).take(capacity).collect();
                assert_eq!(queue.messages(result(QueueOp::Add, message)), normal(longer));
                let others = (0..).zip(list).filter(|&(position, _)| position != message);
                let shorter = others.map(|(_, &own)| own).collect_vec();
                assert_eq!(queue.messages(result(QueueOp::Take, message)), shorter);
            }
        }
    }

    #[test]
    fn the_limits_hold_without_overflow() {
        for is_unordered in [false, true] {
            assert_eq!(Queue::new(1, 64, is_unordered).unwrap().count_contents(), 65);
            for (messages, capacity) in [(0, 1), (1, 0), (1, 65), (4097, 1), (4096, 64), (4096, 3)]
            {
                assert_eq!(Queue::new(messages, capacity, is_unordered), None);
            }
        }
    }
}
