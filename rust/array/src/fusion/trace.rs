//! Walks the graph and lists the steps of one kernel. What can't or shouldn't be fused is stored first.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_device::Result;
use smallvec::SmallVec;

use super::{Action, Fusion, Leaf, Step};
use crate::graph::{Expression, Node, Operand, State};
use crate::layout::Layout;
use crate::{Arrays, DType};

/// OpenCL promises room for 128 arguments, and the algorithm and the target need some.
const MOST_ARGUMENTS: usize = 96;

struct Visit {
    node: Arc<Node>,
    layout: Layout,
    step: u16,
    /// How many operands in this kernel name the node.
    uses: u32,
    /// The size of a node that this kernel computes, unless that is trivial.
    computed: Option<i64>,
}

#[derive(Default)]
struct Trace {
    fusion: Fusion,
    /// Operands come before the steps that take them.
    visits: Vec<Visit>,
    /// Nodes that must be stored. While there are any, the steps are not valid.
    obstacles: Vec<Arc<Node>>,
}

impl Trace {
    fn push(&mut self, action: Action, dtype: DType) -> u16 {
        self.fusion.steps.push(Step { action, dtype });
        self.fusion.steps.len() as u16 - 1
    }

    /// `layout` is the operand's own, seen through the views above it.
    fn operand(&mut self, operand: &Operand, layout: Option<Layout>) -> u16 {
        match (operand, layout) {
            (Operand::Elements(node, _, dtype), Some(layout)) => {
                let step = self.node(node, layout);
                if *dtype == node.dtype { step } else { self.push(Action::Convert(step), *dtype) }
            }
            (&Operand::Number(number, dtype), _) => {
                self.fusion.numbers.push((number, dtype));
                self.push(Action::Number, dtype)
            }
            (Operand::Table(node), _) => {
                match node.state() {
                    State::Stored(buffer) => self.fusion.tables.push(buffer),
                    State::Pending(_) => self.obstacles.push(node.clone()),
                }
                self.push(Action::Table, node.dtype)
            }
            (_, layout) => {
                self.fusion.leaves.extend(layout.map(|layout| Leaf { buffer: None, layout }));
                self.push(Action::Leaf, DType::I64)
            }
        }
    }

    fn node(&mut self, node: &Arc<Node>, layout: Layout) -> u16 {
        let mut seen_otherwise = false;
        for visit in self.visits.iter_mut().filter(|visit| Arc::ptr_eq(&visit.node, node)) {
            if visit.layout == layout {
                visit.uses += 1;
                return visit.step;
            }
            seen_otherwise = true;
        }
        let (step, computed) = match node.state() {
            State::Stored(buffer) => {
                self.fusion.leaves.push(Leaf { buffer: Some(buffer), layout: layout.clone() });
                (self.push(Action::Leaf, node.dtype), None)
            }
            State::Pending(expression) => {
                let size = (!expression.is_trivial()).then(|| expression.shape.iter().product());
                // Under a broadcast or a second view, fusing would compute each element several times.
                let is_repeated = size.is_some() && (seen_otherwise || layout.repeats());
                let Some(step) = (!is_repeated).then(|| self.expression(&expression, node.dtype, &layout)).flatten()
                else {
                    self.obstacles.push(node.clone());
                    return 0;
                };
                (step, size)
            }
        };
        self.visits.push(Visit { node: node.clone(), layout, step, uses: 1, computed });
        step
    }

    /// `None` if strides can't express this view of some operand.
    fn expression(&mut self, expression: &Expression, dtype: DType, view: &Layout) -> Option<u16> {
        let mut operands = SmallVec::new();
        for operand in &expression.operands {
            let layout = match operand.layout() {
                Some(own) => Some(view.through(own)?),
                None => None,
            };
            operands.push(self.operand(operand, layout));
        }
        Some(
            self.push(
                Action::Call { function: expression.function.clone(), domain: expression.domain, operands },
                dtype,
            ),
        )
    }

    fn computed(&self) -> impl Iterator<Item = (&Visit, i64)> {
        self.visits.iter().filter_map(|visit| Some((visit, visit.computed?)))
    }

    fn has_too_many_arguments(&self) -> bool {
        let Fusion { shape, leaves, tables, numbers, .. } = &self.fusion;
        let rank = shape.iter().filter(|&&length| length > 1).count().max(1);
        let numbers: usize = numbers.iter().map(|(_, dtype)| 1 + usize::from(dtype.is_complex())).sum();
        leaves.len() * (2 + rank) + 2 * tables.len() + numbers + 4 * rank > MOST_ARGUMENTS
    }
}

impl Operand {
    fn layout(&self) -> Option<&Layout> {
        if let Self::Elements(_, layout, _) | Self::Positions(layout) = self { Some(layout) } else { None }
    }
}

impl Arrays<'_> {
    /// The steps that give one or two operands of a shape that is not empty.
    pub(crate) fn fuse(&self, shape: &[i64], results: &[Operand]) -> Result<Fusion> {
        results.iter().filter_map(Operand::node).for_each(|node| node.count_use());
        self.settle(shape, true, |trace| {
            results.iter().map(|result| trace.operand(result, result.layout().cloned())).collect()
        })
    }

    /// The steps that give all of a pending node, to be stored.
    pub(crate) fn fuse_node(&self, node: &Node, expression: &Expression) -> Result<Fusion> {
        let whole = Layout::dense(&expression.shape);
        // Below a node that was fused before, the other uses are mostly those of that earlier kernel. Storing each such
        // step would take a kernel for each.
        let store_shared = !node.was_fused.load(Relaxed);
        self.settle(&whole.shape, store_shared, |trace| {
            trace.expression(expression, node.dtype, &whole).into_iter().collect()
        })
    }

    /// Traces, and stores what is in the way, until nothing is.
    fn settle(
        &self,
        shape: &[i64],
        store_shared: bool,
        walk: impl Fn(&mut Trace) -> SmallVec<[u16; 2]>,
    ) -> Result<Fusion> {
        // A larger value is computed for each of its uses, since storing it might not leave room for the rest.
        let room = self.hardware().memory_bytes as i64 / 8;
        loop {
            let mut trace = Trace::default();
            trace.fusion.shape = shape.into();
            trace.fusion.results = walk(&mut trace);
            let mut obstacles = std::mem::take(&mut trace.obstacles);
            if obstacles.is_empty() && store_shared {
                let is_shared = |(visit, size): &(&Visit, i64)| {
                    visit.node.uses.load(Relaxed) > visit.uses && size * visit.node.dtype.bytes() as i64 <= room
                };
                obstacles.extend(trace.computed().filter(is_shared).map(|(visit, _)| visit.node.clone()));
            }
            if obstacles.is_empty() && trace.has_too_many_arguments() {
                let middle = trace.computed().nth(trace.computed().count() / 2);
                obstacles.extend(middle.map(|(visit, _)| visit.node.clone()));
            }
            if obstacles.is_empty() {
                trace.computed().for_each(|(visit, _)| visit.node.was_fused.store(true, Relaxed));
                return Ok(trace.fusion);
            }
            drop(trace);
            obstacles.iter().try_for_each(|node| self.store(node).map(drop))?;
        }
    }
}
