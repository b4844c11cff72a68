//! The graph of values. A node never changes its value: it only goes from pending to stored.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Weak};

use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;
use ferrogpu_engine::{Access, DeferredRead};
use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::buffer::Buffer;
use crate::layout::{Dims, Layout};
use crate::{Arrays, DType, Device, Formula, Number, Op};

/// A longer chain of pending steps is computed at once. This bounds a kernel's size, and the depth of all recursion.
const MOST_STEPS: u32 = 64;

/// Elements in row-major order.
pub(crate) struct Node {
    pub device: Arc<Device>,
    pub dtype: DType,
    state: Mutex<State>,
    /// How many steps and algorithms have asked for this value. It never falls, so that what is fused doesn't depend on
    /// when a garbage collector runs.
    pub uses: AtomicU32,
    /// Whether some kernel has computed this value without storing it.
    pub was_fused: AtomicBool,
    /// Whether this has moved to a copy of the memory that it was made over.
    pub has_moved: AtomicBool,
    /// The buffers that this has moved from, while kernels that read them may not be queued yet.
    left: Mutex<Vec<Weak<Buffer>>>,
}

#[derive(Clone)]
pub(crate) enum State {
    Pending(Arc<Expression>),
    /// A clone of the `Arc` says that a kernel which reads the buffer is about to be queued.
    Stored(Arc<Buffer>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Builtin(Op),
    Formula(Arc<Formula>),
}

/// One element-wise step.
pub(crate) struct Expression {
    pub function: Function,
    /// The type that the function works in, which picks its C text.
    pub domain: DType,
    pub shape: Dims,
    pub operands: Operands,
    /// No less than the number of pending steps that this takes.
    steps: u32,
}

pub(crate) type Operands = SmallVec<[Operand; 2]>;

/// Each layout has the shape of the expression.
#[derive(Clone)]
pub(crate) enum Operand {
    /// Elements of a node, converted to a type.
    Elements(Arc<Node>, Layout, DType),
    /// The positions that a layout names, as int64.
    Positions(Layout),
    /// All of a stored node, for the function to look things up in.
    Table(Arc<Node>),
    Number(Number, DType),
}

impl Expression {
    /// Whether computing this again costs less than reading it, as with `zeros` and `arange`.
    pub fn is_trivial(&self) -> bool {
        matches!(self.function, Function::Builtin(Op::Copy | Op::Ramp)) && self.inputs().next().is_none()
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Arc<Node>> {
        self.operands.iter().filter_map(Operand::node)
    }

    /// Adds the pending nodes that this depends on to `seen`.
    fn gather_pending(&self, seen: &mut Vec<*const Node>) {
        for node in self.inputs() {
            if let Some(expression) = node.pending().filter(|_| !seen.contains(&Arc::as_ptr(node))) {
                seen.push(Arc::as_ptr(node));
                expression.gather_pending(seen);
            }
        }
    }
}

impl Operand {
    pub fn node(&self) -> Option<&Arc<Node>> {
        if let Self::Elements(node, ..) = self { Some(node) } else { None }
    }

    /// Other code that has the memory's address can write it without the engine's knowing.
    fn may_change_unseen(&self) -> bool {
        let (Self::Elements(node, ..) | Self::Table(node)) = self else { return false };
        matches!(&*node.state.lock(), State::Stored(buffer) if buffer.memory.is_shared())
    }
}

impl Node {
    fn new(device: &Arc<Device>, dtype: DType, state: State) -> Arc<Self> {
        let (uses, was_fused, has_moved, left) = Default::default();
        Arc::new(Self { device: device.clone(), dtype, state: Mutex::new(state), uses, was_fused, has_moved, left })
    }

    pub fn stored(device: &Arc<Device>, buffer: Buffer) -> Arc<Self> {
        Self::new(device, buffer.dtype, State::Stored(Arc::new(buffer)))
    }

    pub fn state(&self) -> State {
        self.state.lock().clone()
    }

    pub fn pending(&self) -> Option<Arc<Expression>> {
        if let State::Pending(expression) = &*self.state.lock() { Some(expression.clone()) } else { None }
    }

    pub fn count_use(&self) {
        _ = self.uses.fetch_update(Relaxed, Relaxed, |uses| uses.checked_add(1));
    }
}

impl Arrays<'_> {
    /// A node for one step. It stays pending, unless it ends a long chain or its input may not last.
    pub(crate) fn step(
        &self,
        function: Function,
        [domain, result]: [DType; 2],
        shape: Dims,
        operands: Operands,
    ) -> Result<Arc<Node>> {
        self.check_supports(domain)?;
        self.check_supports(result)?;
        let mut expression = Expression { function, domain, shape, operands, steps: 0 };
        expression.inputs().for_each(|node| node.count_use());
        expression.steps = 1 + expression.inputs().filter_map(|node| Some(node.pending()?.steps)).sum::<u32>();
        if expression.steps > MOST_STEPS {
            // The sum counts a shared step once for each path to it.
            let mut seen = Vec::new();
            expression.gather_pending(&mut seen);
            expression.steps = 1 + seen.len() as u32;
        }
        let is_due = expression.steps > MOST_STEPS || expression.operands.iter().any(Operand::may_change_unseen);
        let node = Node::new(self.device, result, State::Pending(Arc::new(expression)));
        if is_due {
            self.store(&node)?;
        }
        Ok(node)
    }

    /// The node's elements in memory. A write to that memory waits until the result is dropped.
    pub(crate) fn store(&self, node: &Node) -> Result<Arc<Buffer>> {
        let expression = match node.state() {
            State::Stored(buffer) => return Ok(buffer),
            State::Pending(expression) => expression,
        };
        let layout = Layout::dense(&expression.shape);
        let buffer = self.allocate(node.dtype, layout.size())?;
        if layout.size() > 0 {
            self.map(self.fuse_node(node, &expression)?.writing(&buffer, layout))?;
        }
        let mut state = node.state.lock();
        // Another thread may have been faster, and its memory may be in use by now.
        let buffer = if let State::Stored(first) = &*state { first.clone() } else { Arc::new(buffer) };
        *state = State::Stored(buffer.clone());
        Ok(buffer)
    }
}

thread_local!(static IS_LAUNCHING: Cell<bool> = const { Cell::new(false) });

/// Runs the launch of an array kernel. That holds buffers itself, so it must not wait for others to let go of theirs.
pub(crate) fn launching<T>(launch: impl FnOnce() -> T) -> T {
    IS_LAUNCHING.set(true);
    let result = launch();
    IS_LAUNCHING.set(false);
    result
}

/// Before its memory is written, a node that steps still depend on moves to a copy. Computing those steps would do too,
/// but most are forgotten temporaries, and some are far larger than any memory.
impl DeferredRead for Node {
    fn run(&self, write: &Access, waiter: &Waiter) -> Result<bool> {
        if let State::Stored(old) = self.state()
            && old.memory.shares_block_with(write)
        {
            let copy = Arrays::new(&self.device, waiter).allocate(self.dtype, old.length)?;
            self.device.stream.copy(&copy.region(0, old.length)?, &old.region(0, old.length)?, waiter)?;
            self.left.lock().push(Arc::downgrade(&old));
            *self.state.lock() = State::Stored(Arc::new(copy));
            self.has_moved.store(true, SeqCst);
        }
        // Another thread may be about to queue a kernel that reads the old memory, and that must come before the write.
        let is_unread = || {
            let mut left = self.left.lock();
            left.retain(|old| old.strong_count() > 0);
            left.is_empty()
        };
        waiter.until(true, || Ok(is_unread() || IS_LAUNCHING.get())).map(|()| is_unread())
    }
}
