//! The table of one unknown, as Boolean variables.
//!
//! A *view* gives a value to each column, and a *move* to each written one. Both are numbered with the first
//! column as the most significant digit. The written columns come last, so the number of a view ends in that of the
//! move which would change nothing. Each view has a variable for whether it has any move, and then one for each move.

use itertools::Itertools;
use selfstab_state::{Declaration, NONE};

/// A variable, which is counted from 1, or minus one that is denied.
pub type Literal = i32;

/// Literals of which at least one holds.
pub type Clause = Vec<Literal>;

/// One of the variables that an unknown reads or writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// As the file writes it.
    pub text: String,
    /// How its values are shown.
    pub declaration: Declaration,
    /// If its values name machines: how far its owner is to the right of the machine that moves.
    pub pointer: Option<i64>,
    /// Its values, rising. A machine is given by how far it is to the right of the owner.
    pub values: Vec<i64>,
}

/// The variables that say which moves an unknown offers in each view.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// What it only reads, and then what it writes. There are none if no machine has this unknown.
    pub columns: Vec<Column>,
    /// How many columns it only reads.
    pub reads: usize,
    /// How many views there are.
    pub views: usize,
    /// How many moves a view can have.
    pub moves: usize,
    /// Whether a view shares its variables with its mirror image.
    pub is_symmetric: bool,
    variables: Vec<Literal>,
}

impl Table {
    /// Takes its variables from those after `last`. If it is symmetric, `mirror` has the image of each column.
    pub(crate) fn new(
        columns: Vec<Column>,
        reads: usize,
        mirror: Option<Vec<usize>>,
        last: &mut Literal,
    ) -> Self {
        let count = |columns: &[Column]| columns.iter().map(|column| column.values.len()).product();
        let views = if columns.is_empty() { 0 } else { count(&columns) };
        let (moves, is_symmetric) = (count(&columns[reads..]), mirror.is_some());
        let mut table = Self { columns, reads, views, moves, is_symmetric, variables: Vec::new() };
        for (view, place) in (0..views).cartesian_product(0..=moves) {
            let image = mirror.as_ref().map(|mirror| {
                let mirrored_move = |number| table.mirrored(number, mirror) % moves + 1;
                table.mirrored(view, mirror) * (moves + 1)
                    + place.checked_sub(1).map_or(0, mirrored_move)
            });
            let shared = image.and_then(|image| table.variables.get(image).copied());
            *last += Literal::from(shared.is_none());
            table.variables.push(shared.unwrap_or(*last));
        }
        table
    }

    /// The variable for whether `view` has a move.
    #[inline]
    pub fn enabled(&self, view: usize) -> Literal {
        self.variables[view * (self.moves + 1)]
    }

    /// The variable for each move of `view`.
    #[inline]
    pub fn offers(&self, view: usize) -> &[Literal] {
        &self.variables[view * (self.moves + 1) + 1..][..self.moves]
    }

    /// The position of each column's value in `view`.
    pub fn digits(&self, mut view: usize) -> Vec<usize> {
        let mut digits = vec![0; self.columns.len()];
        for (digit, Column { values, .. }) in digits.iter_mut().zip(&self.columns).rev() {
            (view, *digit) = (view / values.len(), view % values.len());
        }
        digits
    }

    /// `view` with left and right swapped. A column and its image have mirrored sets of values.
    fn mirrored(&self, view: usize, mirror: &[usize]) -> usize {
        let digits = self.digits(view);
        self.columns.iter().zip(mirror).fold(0, |number, (column, &image)| {
            let value = column.mirrored(self.columns[image].values[digits[image]]);
            number * column.values.len() + column.values.partition_point(|&other| other < value)
        })
    }
}

impl Column {
    /// What `value` becomes when left and right are swapped.
    pub(crate) fn mirrored(&self, value: i64) -> i64 {
        if self.pointer.is_some() && value != NONE { -value } else { value }
    }
}

/// What is known of each variable, by its number. Where all are known, it is a protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Knowledge(pub Vec<Option<bool>>);

impl Knowledge {
    /// Whether `literal` holds, if that is known.
    #[inline]
    pub fn of(&self, literal: Literal) -> Option<bool> {
        self.0[literal.unsigned_abs() as usize].map(|value| value == (literal > 0))
    }

    /// Makes `literal` hold.
    #[inline]
    pub fn set(&mut self, literal: Literal) {
        self.0[literal.unsigned_abs() as usize] = Some(literal > 0);
    }

    /// The literal of `variable` that is known to hold, or else its denial.
    pub fn literal(&self, variable: Literal) -> Literal {
        if self.of(variable) == Some(true) { variable } else { -variable }
    }
}
