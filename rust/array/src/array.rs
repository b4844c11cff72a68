//! An array: a view of elements that other views may share, and that may be written.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use ferrogpu_device::{Error, Result};
use ferrogpu_engine::{Footprint, Memory, Snapshot};
use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::buffer::Buffer;
use crate::graph::{Node, State, Stored};
use crate::layout::{Layout, checked_size};
use crate::{Arrays, DType, Device, Value};

pub(crate) type Values = SmallVec<[Value; 2]>;

pub struct Array {
    storage: Arc<Storage>,
    pub(crate) layout: Layout,
    is_view: bool,
    /// The view's own elements, where it is a small part of a pending step and has been evaluated, with the version that
    /// they are of.
    part: Mutex<Option<Box<(u64, Value)>>>,
}

/// What all views of an array share.
struct Storage {
    device: Arc<Device>,
    dtype: DType,
    /// Why a write is refused, if the array only looks like a view of another.
    refusal: Option<&'static str>,
    /// That of the loop whose step has made it, or 0.
    loop_id: u64,
    contents: Mutex<Contents>,
    /// Rises whenever the contents are replaced.
    version: AtomicU64,
}

/// An array starts as a constant. A write either gives it another constant, or changes its buffer in place.
#[derive(Clone)]
pub(crate) enum Contents {
    Constant {
        node: Arc<Node>,
        /// The bytes that the node's other holders may read.
        read: Option<Footprint>,
        /// How many small writes have made it of the last new array or large write.
        patches: u8,
    },
    Writable {
        buffer: Buffer,
        /// The writes that are under way, and one for ever if other code has the memory.
        writers: u64,
    },
}

/// Keeps an array writable for as long as it lives.
pub(crate) struct Writer<'a> {
    array: &'a Array,
    pub buffer: Buffer,
}

impl Contents {
    fn constant(node: Arc<Node>, patches: u8) -> Self {
        node.hints.is_held.store(true, Relaxed);
        Self::Constant { node, read: None, patches }
    }

    fn let_go(&self) {
        if let Self::Constant { node, .. } = self {
            node.hints.is_held.store(false, Relaxed);
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.contents.get_mut().let_go();
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        if let Contents::Writable { writers, .. } = &mut *self.array.storage.contents.lock() {
            *writers -= 1;
        }
    }
}

impl Clone for Array {
    fn clone(&self) -> Self {
        Self { is_view: self.is_view, part: self.part.lock().clone().into(), ..self.view(self.layout.clone()) }
    }
}

impl Array {
    pub fn device(&self) -> &Arc<Device> {
        &self.storage.device
    }

    pub fn dtype(&self) -> DType {
        self.storage.dtype
    }

    pub fn shape(&self) -> &[i64] {
        &self.layout.shape
    }

    pub fn size(&self) -> i64 {
        self.layout.size()
    }

    /// Whether this was made to share the elements of another array.
    pub fn is_view(&self) -> bool {
        self.is_view
    }

    pub(crate) fn view(&self, layout: Layout) -> Self {
        Self { storage: self.storage.clone(), layout, is_view: true, part: Mutex::default() }
    }

    /// The elements in another layout, for an array that takes this one's place and so is no view.
    pub(crate) fn successor(&self, layout: Layout) -> Self {
        Self { is_view: self.is_view, ..self.view(layout) }
    }

    pub(crate) fn contents(&self) -> Contents {
        self.storage.contents.lock().clone()
    }

    pub(crate) fn version(&self) -> u64 {
        self.storage.version.load(SeqCst)
    }

    /// The view's own elements, unless the array has been written since they were stored.
    fn part(&self) -> Option<Value> {
        let mut part = self.is_view.then(|| self.part.lock())?;
        part.take_if(|part| part.0 != self.version());
        part.as_ref().map(|part| part.1.clone())
    }

    /// The node of a constant, which the caller may then read through this view; or else the buffer.
    pub(crate) fn read(&self) -> Result<Value, Buffer> {
        match &mut *self.storage.contents.lock() {
            Contents::Writable { buffer, .. } => Err(buffer.clone()),
            Contents::Constant { node, read, .. } => {
                if let Some(part) = self.part() {
                    return Ok(part);
                }
                // Where the node has no other holder, all earlier reads are over.
                let earlier = read.take().filter(|_| Arc::strong_count(node) > 1);
                let own = match self.size() {
                    0 => None,
                    size if size == node.length && !self.is_view => Some((0..node.bytes() as usize).into()),
                    _ => Some(self.layout.footprint(0, node.dtype)),
                };
                *read = match (earlier, own) {
                    (Some(earlier), Some(own)) if earlier != own => Some(earlier.hull(&own)),
                    (earlier, own) => earlier.or(own),
                };
                Ok(Value { node: node.clone(), layout: self.layout.clone() })
            }
        }
    }

    /// Makes the array a constant again, unless something may still write its buffer. Says whether it is one.
    pub(crate) fn freeze(&self) -> bool {
        let mut contents = self.storage.contents.lock();
        if let Contents::Writable { buffer, writers: 0 } = &*contents {
            *contents = Contents::constant(Node::stored(buffer.clone(), None), u8::MAX);
            self.storage.version.fetch_add(1, SeqCst);
        }
        matches!(*contents, Contents::Constant { .. })
    }

    /// Gives a constant another node, of which so many small writes are part, if `is_valid` says true.
    pub(crate) fn replace(&self, node: &Arc<Node>, patches: u8, is_valid: impl Fn() -> bool) -> bool {
        let (replacing, mut contents) = (self.storage.device.replacing.lock(), self.storage.contents.lock());
        let old = is_valid().then(|| {
            node.hints.is_written.store(true, Relaxed);
            contents.let_go();
            self.storage.version.fetch_add(1, SeqCst);
            std::mem::replace(&mut *contents, Contents::constant(node.clone(), patches))
        });
        // Dropping the old contents can free memory, which other threads need not wait for.
        drop((contents, replacing));
        old.is_some()
    }
}

/// The values that the arrays have at one moment. Later writes don't change them.
pub(crate) fn snapshots(arrays: &[&Array]) -> Values {
    loop {
        let versions = || arrays.iter().map(|array| array.version()).sum::<u64>();
        let (before, mut values) = (versions(), Values::new());
        for value in arrays.iter().map_while(|array| array.read().ok()) {
            values.push(value);
        }
        if values.len() < arrays.len() {
            values = snapshots_of_writable(arrays);
        }
        // An array that has got other contents meanwhile may have been read before another's write, and that one after it.
        if versions() == before {
            return values;
        }
    }
}

fn snapshots_of_writable(arrays: &[&Array]) -> Values {
    let reads: SmallVec<[_; 2]> = arrays.iter().map(|array| array.read()).collect();
    let pairs = || arrays.iter().zip(&reads);
    let writable = pairs().filter_map(|(array, read)| Some((array, read.as_ref().err().filter(|_| array.size() > 0)?)));
    let taken =
        Snapshot::of_each(writable.map(|(array, buffer)| (buffer.memory.clone(), buffer.footprint(&array.layout))));
    let mut taken = taken.into_iter();
    let value = |(array, read): (&&Array, Result<Value, Buffer>)| {
        read.unwrap_or_else(|buffer| {
            let snapshot = if array.size() > 0 { taken.next() } else { None };
            Value { node: Node::stored(buffer, snapshot), layout: array.layout.clone() }
        })
    };
    arrays.iter().zip(reads).map(value).collect()
}

impl Arrays<'_> {
    /// No other array may have the value's node, unless that is a loop's variable.
    pub(crate) fn array_of(&self, value: Value, refusal: Option<&'static str>) -> Array {
        self.array_with(value.dtype(), Contents::constant(value.node, 0), value.layout, refusal)
    }

    fn array_with(&self, dtype: DType, contents: Contents, layout: Layout, refusal: Option<&'static str>) -> Array {
        let (device, contents, loop_id) = (self.device.clone(), Mutex::new(contents), self.loop_id());
        let storage = Arc::new(Storage { device, dtype, refusal, loop_id, contents, version: 0.into() });
        Array { storage, layout, is_view: false, part: Mutex::default() }
    }

    /// Fails for an array through which a write would not do what its caller expects.
    pub(crate) fn check_takes_writes(&self, array: &Array) -> Result<()> {
        const OUTER: &str =
            "the step of repeat can write only its state and arrays that it has made. Put this one in the state";
        const REPEATS: &str = "a broadcast array, or one of overlapping windows, repeats its elements, so it can't be written; write its copy()";
        let is_outer = self.loop_id() != 0 && (array.storage.loop_id != self.loop_id() || !array.freeze());
        let refusal = array.storage.refusal.or(array.layout.repeats().then_some(REPEATS)).or(is_outer.then_some(OUTER));
        refusal.map_or(Ok(()), |refusal| Err(Error::argument(refusal)))
    }

    /// An array over bytes of a user's memory, without a copy.
    pub fn wrap(&self, memory: Arc<Memory>, bytes: Range<usize>, dtype: DType, shape: &[i64]) -> Result<Array> {
        self.check_supports(dtype)?;
        let (length, each) = (checked_size(shape)?, dtype.bytes());
        if !Arc::ptr_eq(memory.gpu(), &self.device.gpu) {
            return Err(Error::argument(format!("the memory belongs to another Gpu than {}", self.hardware.name)));
        }
        if bytes.len() != length as usize * each || bytes.end > memory.bytes() {
            let (wanted, given) = (length as usize * each, bytes.len());
            return Err(Error::argument(format!("{dtype} {shape:?} takes {wanted} bytes, but the memory has {given}")));
        }
        if !(memory.buffer().0 as usize + bytes.start).is_multiple_of(each) || !bytes.start.is_multiple_of(each) {
            return Err(Error::argument(format!("the memory doesn't start at a whole {dtype}")));
        }
        let buffer = Buffer { memory, dtype, start: (bytes.start / each) as i64, length };
        Ok(self.array_with(dtype, Contents::Writable { buffer, writers: 1 }, Layout::dense(shape), None))
    }

    /// Queues the work that puts the arrays' elements in memory, if they are not there yet.
    pub fn evaluate(&self, arrays: &[&Array]) -> Result<()> {
        if self.loop_id() != 0 {
            return Ok(());
        }
        let (mut values, mut parts) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 1]>::new());
        for &array in arrays {
            let (version, contents) = (array.version(), array.storage.contents.lock());
            let Contents::Constant { node, .. } = &*contents else { continue };
            let value = Value { node: node.clone(), layout: array.layout.clone() };
            drop(contents);
            if !value.is_part_of_step() {
                values.push(value);
            } else if let (None, Ok(value)) = (array.part(), array.read()) {
                values.push(self.apart(value)?);
                parts.push((array, version, values.len() - 1));
            }
        }
        self.store(&values.iter().map(|value| &value.node).collect::<SmallVec<[_; 4]>>())?;
        for (array, version, at) in parts {
            *array.part.lock() = Some((version, values[at].clone()).into());
        }
        Ok(())
    }

    /// A buffer that holds the array's elements now.
    pub(crate) fn buffer(&self, array: &Array) -> Result<Buffer> {
        match array.contents() {
            Contents::Constant { node, .. } => self.buffer_of(&Value { node, layout: array.layout.clone() }),
            Contents::Writable { buffer, .. } => Ok(buffer),
        }
    }

    /// The buffer behind an array, which anything may write while the result lives.
    pub(crate) fn writer<'w>(&self, array: &'w Array) -> Result<Writer<'w>> {
        loop {
            let (replacing, mut contents) = (self.device.replacing.lock(), array.storage.contents.lock());
            let (node, read) = match &mut *contents {
                Contents::Constant { node, read, .. } => (node.clone(), read.clone()),
                Contents::Writable { buffer, writers } => {
                    *writers += 1;
                    return Ok(Writer { array, buffer: buffer.clone() });
                }
            };
            let Some(Stored { buffer, .. }) = node.as_stored() else {
                drop((contents, replacing));
                self.store(&[&node])?;
                continue;
            };
            let snapshot = Snapshot::of_each(read.map(|read| (buffer.memory.clone(), read))).pop();
            node.relocate(State::Stored(Stored { buffer: buffer.clone(), snapshot: snapshot.map(Arc::new) }));
            *contents = Contents::Writable { buffer: buffer.clone(), writers: 1 };
            array.storage.version.fetch_add(1, SeqCst);
            return Ok(Writer { array, buffer });
        }
    }

    /// The bytes that hold a contiguous array, for a user's kernel or copy to read or write.
    pub fn memory(&self, array: &Array) -> Result<(Arc<Memory>, Range<usize>)> {
        if !array.layout.is_dense() {
            let Layout { shape, strides, .. } = &array.layout;
            return Err(Error::argument(format!(
                "the view of shape {shape:?} and strides {strides:?} has gaps or another order; use its copy()"
            )));
        }
        self.check_outside_step()?;
        let writer = self.writer(array)?;
        let lent = (writer.buffer.memory.clone(), writer.buffer.bytes(array.layout.offset, array.size()));
        // The user may write the memory at any time from now on.
        if let Contents::Writable { writers, .. } = &mut *array.storage.contents.lock() {
            *writers += 1;
        }
        Ok(lent)
    }
}
