//! Channels, the rules that use them, and the expressions that look into their queues.

use itertools::Itertools;
use selfstab_state::FoldOp;

use super::expression::{Typed, quantified, value};
use super::scope::{Checker, Format, Meaning, Place, Reads};
use super::types::Type;
use super::{NAMELESS, each};
use crate::error::Mistake;
use crate::parse::syntax::{self, File, Form, Name, Node};
use crate::span::Span;
use crate::term::{Binder, Channel, Members, QueueRef, Receive, Scalar, Send, Set, Term};

impl<'a> Checker<'a> {
    /// Declares `channel`, whose declaration has this `index`.
    pub(super) fn declare_channel(
        &mut self,
        index: usize,
        channel: &syntax::Channel<'a>,
    ) -> Result<(), Mistake> {
        distinct(channel.fields.iter().map(|(name, _)| *name))?;
        let fields = channel.fields.iter().map(|_| self.types.unknown()).collect();
        self.formats.insert(index, Format { fields, is_unordered: channel.is_unordered });
        self.declare(channel.name, Meaning::Channel(index))
    }

    pub(super) fn channels(&mut self, file: &File<'a>) -> Result<Vec<Channel>, Mistake> {
        each(&file.channels, |channel| {
            let syntax::Channel { name, is_lossy, is_unordered, .. } = *channel;
            self.enter(Place("a `channel` line", Reads::Neighbours));
            let (declaration, types) = self.fields(name, channel.fields.len(), name.span)?;
            let fields = channel.fields.iter().zip(types).map(|((field, domain), of)| {
                let domain = self.set(domain, of)?;
                Ok((self.shown(file, *field, of), domain))
            });
            let fields = fields.collect::<Result<_, Mistake>>()?;
            let capacity = self.term(&channel.capacity, Type::INTEGER)?;
            Ok(Channel { declaration, fields, capacity, is_lossy, is_unordered })
        })
    }

    /// Checks `receive`, and leaves its names bound. A sender that is a new name is one more of the rule's
    /// `binders`, over the machine's neighbours.
    pub(super) fn receive(
        &mut self,
        receive: &syntax::Receive<'a>,
        binders: &mut Vec<Binder>,
    ) -> Result<Receive, Mistake> {
        self.depth += 2;
        if let Form::Name(name) = *receive.sender.form
            && self.meaning(name.text).is_none()
            && self.infer(&receive.sender).is_err()
        {
            let machine = Term { form: Box::new(Scalar::Local(0)), span: name.span };
            let set = Set { form: Box::new(Members::Neighbours(machine)), span: name.span };
            binders.push(Binder { set, filter: None });
            self.bind(name, Type::INTEGER)?;
        }
        let sender = self.term(&receive.sender, Type::INTEGER)?;
        let channel = self.bind_fields(receive.channel, &receive.fields, receive.channel.span)?;
        Ok(Receive { channel, sender, binders: self.binders(&receive.binders)? })
    }

    pub(super) fn send(&mut self, send: &syntax::Send<'a>) -> Result<Send, Mistake> {
        let (channel, types) = self.fields(send.channel, send.values.len(), send.channel.span)?;
        let values = send.values.iter().zip(types).map(|(value, of)| self.term(value, of));
        let values = values.try_collect()?;
        Ok(Send { channel, values, receiver: self.term(&send.receiver, Type::INTEGER)? })
    }

    /// Whether `node` is `channel[from, to]`, with or without a prime.
    pub(super) fn is_queue(&self, node: &Node<'a>) -> bool {
        match &*node.form {
            Form::Next(unprimed) => self.is_queue(unprimed),
            Form::Link(name, _) => {
                matches!(self.declared.get(name.text), Some(Meaning::Channel(_)))
            }
            _ => false,
        }
    }

    /// `length(queue)`, which counts 1 for each message.
    pub(super) fn length(&mut self, queue: &Node<'a>) -> Typed {
        let one = Term { form: Box::new(Scalar::Int(1)), span: queue.span };
        value(Scalar::Messages(FoldOp::Sum, self.queue(queue)?.1, None, one), Type::INTEGER)
    }

    /// The quantifier `name` over the messages of `queue`, with names for their fields and their position.
    pub(super) fn over_messages(
        &mut self,
        name: Name<'a>,
        (fields, position): (&[Name<'a>], Option<Name<'a>>),
        queue: &Node<'a>,
        filter: Option<&Node<'a>>,
        term: &Node<'a>,
    ) -> Typed {
        let ((op, operand, result), outer) = (quantified(name)?, self.locals.len());
        let (channel, queue) = self.queue(queue)?;
        if let Some(position) = position.filter(|_| self.formats[&queue.channel].is_unordered) {
            let message =
                format!("`{}` is unordered, so its messages have no positions", channel.text);
            return Err(Mistake::new(position.span, message).hint("leave out the `at`"));
        }
        distinct(fields.iter().copied().chain(position))?;
        self.bind(position.unwrap_or(NAMELESS), Type::INTEGER)?;
        self.bind_fields(channel, fields, fields.first().map_or(name.span, |first| first.span))?;
        let filter = filter.map(|filter| self.term(filter, Type::BOOLEAN)).transpose()?;
        let term = self.term(term, operand)?;
        self.locals.truncate(outer);
        value(Scalar::Messages(op, queue, filter, term), result)
    }

    /// The queue that `node` names, after the name of its channel.
    fn queue(&mut self, node: &Node<'a>) -> Result<(Name<'a>, QueueRef), Mistake> {
        match &*node.form {
            Form::Next(unprimed) => {
                let (name, queue) = self.queue(unprimed)?;
                self.read(Reads::Step, name).map(|()| (name, QueueRef { is_next: true, ..queue }))
            }
            Form::Link(name, ends) => {
                let channel = self.channel(*name)?;
                self.read(Reads::Variables, *name)?;
                Ok((*name, QueueRef { channel, ends: self.integers(ends)?, is_next: false }))
            }
            _ => Err(Mistake::new(node.span, "expected a queue").hint(
                "only a message has fields and a position, as in `(kind, v) at p in msg[i, j]`",
            )),
        }
    }

    /// The declaration of the channel `name`.
    fn channel(&self, Name { text, span }: Name<'a>) -> Result<usize, Mistake> {
        if let Some(&Meaning::Channel(index)) = self.declared.get(text) {
            return Ok(index);
        }
        let channels =
            self.declared.iter().filter(|(_, meaning)| matches!(meaning, Meaning::Channel(_)));
        let hint = selfstab_base::did_you_mean(text, channels.map(|(name, _)| *name))
            .unwrap_or_else(|| {
                format!("declare one as in `channel {text}(v in 0..k-1) capacity 1`")
            });
        Err(Mistake::new(span, format!("`{text}` is not a channel")).hint(hint))
    }

    /// That declaration and the types of its fields, if it has as many as are `given` at `span`.
    fn fields(
        &self,
        name: Name<'a>,
        given: usize,
        span: Span,
    ) -> Result<(usize, Vec<Type>), Mistake> {
        let index = self.channel(name)?;
        let types = self.formats[&index].fields.clone();
        if types.len() == given {
            return Ok((index, types));
        }
        let plural = if types.len() == 1 { "" } else { "s" };
        let message =
            format!("a message of `{}` has {} field{plural}, not {given}", name.text, types.len());
        Err(Mistake::new(span, message)
            .hint("write one for each field of its `channel` line, in brackets"))
    }

    /// Binds `names` to the fields of the channel `name`, and gives its declaration.
    fn bind_fields(
        &mut self,
        name: Name<'a>,
        names: &[Name<'a>],
        span: Span,
    ) -> Result<usize, Mistake> {
        let (index, types) = self.fields(name, names.len(), span)?;
        distinct(names.iter().copied())?;
        for (&field, of) in names.iter().zip(types) {
            // Whoever writes a symbol here means to match it, and would silently get every message.
            if let Some(Meaning::Symbol(_)) = self.meaning(field.text) {
                let message = format!("`{}` is a symbol, and a field needs a new name", field.text);
                let hint =
                    format!("name the field, and then test it, as in `kind == {}`", field.text);
                return Err(Mistake::new(field.span, message).hint(hint));
            }
            self.bind(field, of)?;
        }
        Ok(index)
    }
}

/// Refuses a name that comes twice, unless that is `_`.
fn distinct<'a>(names: impl Iterator<Item = Name<'a>>) -> Result<(), Mistake> {
    match names.filter(|name| name.text != "_").duplicates_by(|name| name.text).next() {
        Some(name) => {
            Err(Mistake::new(name.span, format!("the name `{}` is here twice", name.text))
                .hint("rename one of them"))
        }
        None => Ok(()),
    }
}
