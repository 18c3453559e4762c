//! Claims about states and steps, the first values of ghosts, and the lines that name rules by their labels.

use std::collections::BTreeSet;

use selfstab_state::FoldOp;

use super::scope::{Checker, Place, Reads};
use super::types::Type;
use super::{NAMELESS, each};
use crate::error::Mistake;
use crate::parse::syntax::{self, File, Form, Name};
use crate::term::{Claim, Fair, Scalar, Term};

impl<'a> Checker<'a> {
    pub(super) fn claims(&mut self, file: &File<'a>) -> Result<Vec<Claim>, Mistake> {
        let mut names = BTreeSet::new();
        each(&file.claims, |claim| match claim.name.filter(|name| !names.insert(name.text)) {
            Some(Name { text, span }) => {
                Err(Mistake::new(span, format!("two claims have the name `{text}`"))
                    .hint("rename one of them"))
            }
            None => self.claim(file, claim),
        })
    }

    fn claim(&mut self, file: &File<'a>, claim: &syntax::Claim<'a>) -> Result<Claim, Mistake> {
        let (kind, name) = (claim.kind, claim.name.map(|name| name.text.to_owned()));
        let reads = if kind.is_of_steps() { Reads::Step } else { Reads::Privileges };
        self.enter(Place("a goal", reads));
        let (binder, body) = match &*claim.condition.form {
            Form::Quantifier(Name { text: "all", .. }, binder, body)
                if !self.is_queue(&binder.set) =>
            {
                (binder, body)
            }
            _ => {
                let condition = self.term(&claim.condition, Type::BOOLEAN)?;
                return Ok(Claim { kind, name, condition, bound: None });
            }
        };
        self.depth += 1;
        let of = self.types.unknown();
        let form = Scalar::Quantifier(
            FoldOp::All,
            self.binder(binder, of)?,
            self.term(body, Type::BOOLEAN)?,
        );
        let condition = Term { form: Box::new(form), span: claim.condition.span };
        Ok(Claim { kind, name, condition, bound: Some(self.shown(file, binder.name, of)) })
    }

    /// Those of the variables of `file`, which have these `types`.
    pub(super) fn first_values(
        &mut self,
        file: &File<'a>,
        types: &[Type],
    ) -> Result<Vec<(usize, Term)>, Mistake> {
        let mut values = Vec::new();
        for (declaration, variable) in file.variables.iter().enumerate() {
            let Some(first) = &variable.first else { continue };
            self.enter(Place("the first value of a ghost", Reads::Variables));
            self.bind(variable.machine.unwrap_or(NAMELESS), Type::INTEGER)?;
            self.bind(variable.link.unwrap_or(NAMELESS), Type::INTEGER)?;
            values.push((declaration, self.term(first, types[declaration])?));
        }
        Ok(values)
    }

    pub(super) fn fair(&self, line: &syntax::Fair<'a>) -> Result<Fair, Mistake> {
        let syntax::Fair { is_strong, is_for_each, label } = *line;
        self.label(label)?;
        Ok(Fair { is_strong, is_for_each, label: label.text.to_owned(), span: label.span })
    }

    pub(super) fn priorities(&self, file: &File<'a>) -> Result<Vec<Vec<Vec<String>>>, Mistake> {
        let mut listed = BTreeSet::new();
        let mut label = |&name: &Name<'_>| match listed.insert(self.label(name)?) {
            true => Ok(name.text.to_owned()),
            false => {
                Err(Mistake::new(name.span, format!("`{}` is given a priority twice", name.text))
                    .hint("list it once, as in `priority a > b > c`"))
            }
        };
        each(&file.priorities, |line| each(line, |group| each(group, &mut label)))
    }
}
