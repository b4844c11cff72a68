//! Sums of products over labelled axes, as a series of matrix products.

use std::collections::BTreeMap;

use ferrogpu_device::{Error, Result};

use crate::layout::{Layout, axes_in, checked_size};
use crate::{DType, Graph, Op, Value};

/// Choosing their order takes a time that grows with the cube of their number.
const MOST_OPERANDS: usize = 64;

/// A letter's code, or for an axis of the ellipsis its place from the end, as a negative number.
type Label = i32;

/// A value with a label for each axis. No label comes twice.
struct Term {
    value: Value,
    labels: Vec<Label>,
}

impl Term {
    /// Takes the diagonal where a label comes again.
    fn of(value: &Value, labels: &[Label]) -> Self {
        let (mut axes, mut own) = (Vec::<(i64, i64)>::new(), Vec::new());
        for (&label, (length, stride)) in labels.iter().zip(value.layout.axes()) {
            match own.iter().position(|&it| it == label) {
                Some(at) => axes[at].1 += stride,
                None => _ = (axes.push((length, stride)), own.push(label)),
            }
        }
        Self { value: value.view(Layout::of(axes, value.layout.offset)), labels: own }
    }

    /// A view with an axis for each of these labels, of length 1 where the term lacks it. Any other axis must have that length.
    fn arranged(&self, labels: &[Label]) -> Value {
        let layout = &self.value.layout;
        let axis =
            |label| self.labels.iter().position(|it| it == label).map(|at| (layout.shape[at], layout.strides[at]));
        self.value.view(Layout::of(labels.iter().map(|label| axis(label).unwrap_or((1, 0))), layout.offset))
    }

    fn labels_where(&self, is_wanted: impl Fn(&Label) -> bool) -> Vec<Label> {
        self.labels.iter().copied().filter(is_wanted).collect()
    }
}

impl Graph<'_> {
    /// Einstein's summation, as in `"bij,bjk->bik"`: the products of the operands, summed over each letter that the result
    /// lacks. Without an arrow, the result has the letters that come once, in alphabetical order. `...` stands for any other
    /// axes, which broadcast.
    pub fn einsum(&self, subscripts: &str, operands: &[Value]) -> Result<Value> {
        let fault = |reason: String| Error::argument(format!("einsum {subscripts:.200?}: {reason}"));
        let text = subscripts.replace(' ', "");
        let (inputs, output) =
            text.split_once("->").map_or((&text[..], None), |(inputs, output)| (inputs, Some(output)));
        let (named, given) = (inputs.split(',').count(), operands.len());
        if named != given {
            return Err(fault(format!("it names {named} operands and has {given}")));
        }
        if given > MOST_OPERANDS {
            return Err(fault(format!("it takes at most {MOST_OPERANDS} operands, not {given}")));
        }
        let (mut terms, mut lengths, mut counts) = (Vec::new(), BTreeMap::new(), BTreeMap::<_, usize>::new());
        for (letters, operand) in inputs.split(',').zip(operands) {
            let labels = parse_labels(letters, |count| operand.rank().saturating_sub(count)).map_err(fault)?;
            if labels.len() != operand.rank() {
                return Err(fault(format!("{letters:.200?} doesn't fit the shape {:?}", operand.shape())));
            }
            for (at, (&label, &length)) in labels.iter().zip(operand.shape()).enumerate() {
                let known = lengths.entry(label).or_insert(length);
                let own = labels[..at].iter().position(|&it| it == label).map(|first| operand.shape()[first]);
                if let Some(other) = own.or((*known != 1 && length != 1).then_some(*known)).filter(|&it| it != length) {
                    return Err(fault(format!("{} has the lengths {other} and {length}", name_of(label))));
                }
                *known = if length == 1 { *known } else { length };
                *counts.entry(label).or_default() += 1;
            }
            terms.push(Term::of(operand, &labels));
        }
        let unnamed = lengths.range(..0).count();
        let output = match output {
            Some(letters) => parse_labels(letters, |_| unnamed).map_err(fault)?,
            None => counts.into_iter().filter(|&(label, count)| label < 0 || count == 1).map(|it| it.0).collect(),
        };
        for (at, label) in output.iter().enumerate() {
            if !lengths.contains_key(label) {
                return Err(fault(format!("no operand has {}", name_of(*label))));
            }
            if output[..at].contains(label) {
                return Err(fault(format!("the result has {} twice", name_of(*label))));
            }
        }
        if unnamed > 0 && !output.contains(&-1) {
            return Err(fault("the operands have axes for the ellipsis, so the result needs one".into()));
        }
        self.contract(terms, &output, &lengths)
    }

    /// The sums of products over the last `count` axes of this array and the first of the other, which are 2 by default.
    pub fn tensordot(&self, array: &Value, other: &Value, count: Option<i32>) -> Result<Value> {
        let count = count.unwrap_or(2);
        if !(0..=array.rank().min(other.rank()) as i32).contains(&count) {
            let (a, b) = (array.shape(), other.shape());
            return Err(Error::argument(format!(
                "tensordot can't sum over {count} axes of the shapes {a:?} and {b:?}"
            )));
        }
        self.tensordot_along(array, other, &Vec::from_iter(-count..0), &Vec::from_iter(0..count))
    }

    /// The sums of products over pairs of axes. The result has the other axes of this array, and then those of the other.
    #[doc(alias = "tensordot")]
    pub fn tensordot_along(&self, array: &Value, other: &Value, axes: &[i32], other_axes: &[i32]) -> Result<Value> {
        let (own, others) = (axes_in(axes, array.rank())?, axes_in(other_axes, other.rank())?);
        if !own.iter().map(|&axis| array.shape()[axis]).eq(others.iter().map(|&axis| other.shape()[axis])) {
            let (a, b) = (array.shape(), other.shape());
            return Err(Error::argument(format!(
                "the axes {axes:?} of {a:?} don't match the axes {other_axes:?} of {b:?}"
            )));
        }
        let label = |axis| others.iter().position(|&it| it == axis).map_or(array.rank() + axis, |at| own[at]) as Label;
        let labels = [Vec::from_iter(0..array.rank() as Label), (0..other.rank()).map(label).collect()];
        let lengths = labels.concat().into_iter().zip([array.shape(), other.shape()].concat()).collect();
        let output = Vec::from_iter(labels.concat().into_iter().filter(|&label| !own.contains(&(label as usize))));
        self.contract(vec![Term::of(array, &labels[0]), Term::of(other, &labels[1])], &output, &lengths)
    }

    fn contract(&self, mut terms: Vec<Term>, output: &[Label], lengths: &BTreeMap<Label, i64>) -> Result<Value> {
        let shape = |labels: &[Label]| Vec::from_iter(labels.iter().map(|label| lengths[label]));
        checked_size(&shape(output))?;
        let dtype = self.available(terms.iter().map(|term| term.value.dtype()).fold(DType::Bool, DType::promote));
        // An axis that broadcasts is the same as none.
        for term in &mut terms {
            let mut own = term.value.shape().iter();
            let labels =
                Vec::from_iter(term.labels.iter().copied().filter(|label| own.next() == Some(&lengths[label])));
            *term = Term { value: term.arranged(&labels), labels };
        }
        for at in 0..terms.len() {
            let term = terms.remove(at);
            let term = self.sum_unneeded(term, dtype, |label| is_needed(label, output, &terms))?;
            terms.insert(at, term);
        }
        while let Some([first, second]) = best_pair(&terms, output, lengths) {
            let (b, a) = (terms.remove(second), terms.remove(first));
            let shared =
                |is_kept| a.labels_where(|it| b.labels.contains(it) && is_needed(it, output, &terms) == is_kept);
            let (batch, depth) = (shared(true), shared(false));
            let (rows, columns) =
                (a.labels_where(|it| !b.labels.contains(it)), b.labels_where(|it| !a.labels.contains(it)));
            let labels = [&batch[..], &rows, &columns].concat();
            checked_size(&shape(&labels))?;
            let matrices = |term: &Term, axes: [&[Label]; 3]| {
                self.reshaped(&term.arranged(&axes.concat()), &axes.map(|labels| shape(labels).iter().product()))
            };
            let value = if depth.is_empty() {
                self.binary(Op::Multiply, &a.arranged(&labels), &b.arranged(&labels))?
            } else {
                let product =
                    self.matmul(&matrices(&a, [&batch, &rows, &depth])?, &matrices(&b, [&batch, &depth, &columns])?)?;
                self.reshaped(&product, &shape(&labels))?
            };
            terms.push(Term { value, labels });
        }
        self.row_major(terms[0].arranged(output))
    }

    /// The term in that type, summed over each axis that is not needed.
    fn sum_unneeded(&self, term: Term, dtype: DType, is_needed: impl Fn(&Label) -> bool) -> Result<Term> {
        let axes = Vec::from_iter((0..).zip(&term.labels).filter(|it| !is_needed(it.1)).map(|it| it.0));
        let value = self.with_type(&term.value, dtype)?;
        let value = if axes.is_empty() { value } else { self.with_type(&self.sum(&value, &axes)?, dtype)? };
        Ok(Term { value, labels: term.labels_where(is_needed) })
    }
}

fn is_needed<'a>(label: &Label, output: &[Label], terms: impl IntoIterator<Item = &'a Term>) -> bool {
    output.contains(label) || terms.into_iter().any(|term| term.labels.contains(label))
}

/// The two terms whose product frees the most memory, among those that share a label if any do.
fn best_pair(terms: &[Term], output: &[Label], lengths: &BTreeMap<Label, i64>) -> Option<[usize; 2]> {
    let cost = |pair: [usize; 2]| {
        let [a, b] = pair.map(|at| &terms[at]);
        let others = || terms.iter().enumerate().filter(|(at, _)| !pair.contains(at)).map(|it| it.1);
        let own = b.labels_where(|label| !a.labels.contains(label));
        let kept = a.labels.iter().filter(|it| !b.labels.contains(it) || is_needed(it, output, others())).chain(&own);
        let size = kept.fold(1_i64, |size, label| size.saturating_mul(lengths[label]));
        (own.len() == b.labels.len(), size - a.value.size() - b.value.size())
    };
    (0..terms.len()).flat_map(|second| (0..second).map(move |first| [first, second])).min_by_key(|&pair| cost(pair))
}

/// `unnamed` says how many axes an ellipsis stands for beside so many letters.
fn parse_labels(text: &str, unnamed: impl Fn(usize) -> usize) -> Result<Vec<Label>, String> {
    let (before, after) = text.split_once("...").map_or((text, None), |(before, after)| (before, Some(after)));
    let letters = |part: &str| {
        let label = |it: char| it.is_ascii_alphabetic().then_some(it as Label).ok_or(format!("{it:?} is not a letter"));
        part.chars().map(label).collect::<Result<Vec<_>, _>>()
    };
    let (head, tail) = (letters(before)?, letters(after.unwrap_or(""))?);
    let count = after.map_or(0, |_| unnamed(head.len() + tail.len())) as Label;
    Ok(head.into_iter().chain(-count..0).chain(tail).collect())
}

fn name_of(label: Label) -> String {
    u8::try_from(label).map_or("an axis of the ellipsis".into(), |letter| format!("the label {}", char::from(letter)))
}
