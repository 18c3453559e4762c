//! A transducer with the vector terms of its stages, which are made when a sweep first needs them.

use std::sync::{Arc, OnceLock};

use selfstab_base::{Budget, Limit, Reservation};

use super::layout::Layout;
use super::terms::{Term, terms};
use crate::transducer::{Stage, Transducer};

/// The terms for each vector of a tile.
struct StageTerms {
    vectors: Vec<Vec<Term>>,
    _memory: Reservation,
}

pub(crate) struct Compiled {
    pub(super) transducer: Arc<Transducer>,
    stages: Vec<OnceLock<Option<StageTerms>>>,
    stopped: OnceLock<Limit>,
    budget: Budget,
}

impl Compiled {
    pub(super) fn new(transducer: Arc<Transducer>, budget: &Budget) -> Self {
        let stages = (0..transducer.stage_count()).map(|_| OnceLock::new()).collect();
        Self { transducer, stages, stopped: OnceLock::new(), budget: budget.clone() }
    }

    /// The terms of `stage` for one vector of a tile. At a limit there are none, which keeps the
    /// kernel free of error paths: nothing made with them counts until [`Self::check`] passes.
    #[inline]
    pub(super) fn terms(&self, layout: &Layout, stage: Stage, vector: usize) -> &[Term] {
        let compile = || self.compile(layout, stage).map_err(|it| self.stopped.set(it)).ok();
        let compiled = self.stages[stage.0 as usize].get_or_init(compile);
        compiled.as_ref().map_or(&[], |compiled| &compiled.vectors[vector])
    }

    /// Fails if a limit has kept any terms from being made.
    pub(super) fn check(&self) -> Result<(), Limit> {
        self.stopped.get().map_or(Ok(()), |&limit| Err(limit))
    }

    fn compile(&self, layout: &Layout, stage: Stage) -> Result<StageTerms, Limit> {
        self.check()?;
        self.budget.poll()?;
        let vectors = terms(layout, &self.transducer, stage);
        let bytes = vectors.iter().map(|terms| size_of_val(terms) + size_of_val(&terms[..]));
        Ok(StageTerms { _memory: self.budget.reserve(bytes.sum::<usize>() as u64)?, vectors })
    }
}

impl AsRef<Transducer> for Compiled {
    fn as_ref(&self) -> &Transducer {
        &self.transducer
    }
}
