//! What a write through a mask or through indices does.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use super::scatter::NOWHERE;
use super::{Action, Deposit, Selection, Tally};
use crate::check::{Check, Checks};
use crate::layout::{Dims, Layout};
use crate::write::Write;
use crate::{DType, Graph, Input, Number, Op, Value};

impl Selection {
    /// Whether values of that shape have an entry for each that its one mask selects, and not one for all. What it
    /// selects has `rank` axes.
    pub fn has_entries(&self, shape: &[i64], rank: usize) -> bool {
        (shape.len() + self.place).checked_sub(rank).is_some_and(|axis| shape[axis] != 1)
    }
}

impl Graph<'_> {
    /// A write of what one mask selects.
    pub(crate) fn masked(&self, target: &Value, selection: &Selection, mask: &Value, source: Input) -> Result<Write> {
        let (axis, dtype) = (selection.axes[0].in_view, target.dtype());
        let (before, entry) = (&target.shape()[..axis], &target.shape()[axis + mask.rank()..]);
        let choosing = |mask: &Value, values: &Value, checks| {
            let chosen = self.choose(&mask.repeated_along(entry), &self.with_type(values, dtype)?, target)?;
            Ok(Write { action: Action::Assign(chosen), checks })
        };
        let Input::Value(values) = source else {
            return choosing(mask, &self.spread(source, dtype, &[])?, smallvec![]);
        };
        let mut shape: Dims = before.iter().chain(entry).copied().collect();
        let has_entries = selection.has_entries(values.shape(), shape.len() + 1);
        let given = if has_entries { values.shape()[values.rank() + selection.place - shape.len() - 1] } else { 1 };
        shape.insert(selection.place, given);
        let (shape, values) = (values.shape().to_vec(), values.broadcast(&shape)?.move_axis(selection.place, axis));
        if !has_entries {
            let axes = || values.layout.axes();
            let spread = axes().take(axis).chain(vec![(1, 0); mask.rank()]).chain(axes().skip(axis + 1));
            return choosing(mask, &values.view(Layout::of(spread, values.layout.offset)), smallvec![]);
        }

        let misfit = move |selected: i128| {
            Error::argument(format!("the mask selects {selected} entries, but the values have the shape {shape:?}"))
        };
        let (mask, checks) = match mask.known_trues() {
            Some(selected) if selected == given => (mask.clone(), smallvec![]),
            Some(selected) => return Err(misfit(selected.into())),
            None => {
                let selected = self.sum(mask, &[])?;
                let fits = self.binary(Op::Equal, &selected, given)?;
                let fault = self.choose(&fits, 0, &self.binary(Op::Add, &selected, 1)?)?;
                let explain = Arc::new(move |fault: Number| misfit(fault.integer() - 1));
                (self.binary(Op::And, mask, &fits)?, smallvec![Check { fault, explain, indices: None }])
            }
        };
        if values.size() == 0 || mask.size() == 0 {
            let nothing = self.zeros(dtype, &[0])?;
            let action = Action::Scatter { positions: nothing.clone(), values: nothing, deposit: Deposit::Write };
            return Ok(Write { action, checks });
        }
        let ranks = self.binary(Op::Subtract, &self.reshaped(&self.cumsum(&mask)?, mask.shape())?, 1)?;
        let values = self.gather(&values, &self.addresses(&values, &Selection::along(axis), &[ranks])?)?;
        choosing(&mask, &values, checks)
    }

    /// A write or an addition at indices.
    pub(crate) fn scattering(
        &self,
        target: &Value,
        (selection, indices): (&Selection, &[Value]),
        source: Input,
        adding: bool,
    ) -> Result<Write> {
        let (dtype, checks): (_, Checks) = (target.dtype(), self.index_checks(target, selection, indices)?);
        let positions_in = |view: &Value| {
            let positions = self.addresses(view, selection, indices)?;
            checks.iter().try_fold(positions, |positions, check| self.choose(&check.fault, NOWHERE, &positions))
        };
        let positions = positions_in(target)?;
        let values = self.spread(source, dtype, positions.shape())?;
        let (positions, values, deposit) = match dtype {
            _ if !adding || positions.size() == 0 => (positions, values, Deposit::Write),
            // Devices add atomically only at 32 and 64 bits. So each part of a complex number is added by itself.
            DType::C64 | DType::C128 => {
                let part = self.positions(Layout::dense(&[2]))?;
                let positions = self.binary(Op::Multiply, &positions.repeated_along(&[1]), 2)?;
                self.additions(self.binary(Op::Add, &positions, &part)?, self.parts(&values)?, dtype.real())?
            }
            // Smaller numbers are added in wider copies, which are then written back.
            _ if dtype.bytes() < 4 => {
                let wide = if dtype.is_inexact() { DType::F32 } else { DType::I32 };
                let places = positions_in(&target.view(Layout::dense(target.shape())))?;
                let tally = Tally { dtype: wide, length: target.size(), deposit: Deposit::Add, finds_greatest: false };
                let [sums, _] = self.tally(tally, [places.clone(), values, self.gather(target, &positions)?])?;
                (positions, self.cast(&self.gather(&sums, &places)?, dtype)?, Deposit::Write)
            }
            _ => self.additions(positions, values, dtype)?,
        };
        Ok(Write { action: Action::Scatter { positions, values, deposit }, checks })
    }
}
