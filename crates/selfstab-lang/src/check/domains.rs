//! The values that a variable may hold, and those with which runs start.

use selfstab_state::Domain;

use super::NAMELESS;
use super::scope::{Checker, Place, Reads};
use super::types::Type;
use crate::error::Mistake;
use crate::parse::syntax::{File, Form, Name, Variable};
use crate::term::{Members, Scalar, Set, Starts, Term};

impl<'a> Checker<'a> {
    /// That of a `variable` whose type is `of`. An unbounded one ends at the greatest number.
    pub(super) fn domain(&mut self, variable: &Variable<'a>, of: Type) -> Result<Set, Mistake> {
        self.enter_domain(variable)?;
        if !self.is_unbounded(variable) {
            return self.set(&variable.domain, of);
        }
        let span = variable.domain.span;
        if variable.starts.is_none() {
            let hint = "say with which values runs start, as in `var level in 0.. from 0..n-1`";
            return Err(Mistake::new(span, "an unbounded variable needs `from`").hint(hint));
        }
        let number = |value| Term { form: Box::new(Scalar::Int(value)), span };
        let floor = match variable.is_open {
            true => self.term(&variable.domain, Type::INTEGER)?,
            false => number(Domain::LEAST),
        };
        self.types.unify(of, Type::INTEGER, span)?;
        Ok(Set { form: Box::new(Members::Range([floor, number(i64::MAX)])), span })
    }

    /// Those of the variables of `file`, which have these `types`.
    pub(super) fn starts(
        &mut self,
        file: &File<'a>,
        types: &[Type],
    ) -> Result<Vec<Starts>, Mistake> {
        let mut found = Vec::new();
        for (declaration, variable) in file.variables.iter().enumerate() {
            let Some(starts) = &variable.starts else { continue };
            if variable.constant {
                let mistake =
                    Mistake::new(starts.span, "a constant keeps the value that it starts with");
                return Err(mistake.hint("make these values its domain, without `from`"));
            }
            self.enter_domain(variable)?;
            let is_unbounded = self.is_unbounded(variable);
            found.push(Starts {
                declaration,
                set: self.set(starts, types[declaration])?,
                is_unbounded,
            });
        }
        Ok(found)
    }

    fn enter_domain(&mut self, variable: &Variable<'a>) -> Result<(), Mistake> {
        self.enter(Place("a domain", Reads::Neighbours));
        self.bind(variable.machine.unwrap_or(NAMELESS), Type::INTEGER)?;
        self.bind(variable.link.unwrap_or(NAMELESS), Type::INTEGER)
    }

    fn is_unbounded(&self, variable: &Variable<'a>) -> bool {
        let is_int = matches!(*variable.domain.form, Form::Name(Name { text: "int", .. }));
        variable.is_open || is_int && self.meaning("int").is_none()
    }
}
