//! An array: a view of elements that other views may share, and that a kernel may write.

use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};

use ferrogpu_device::{Error, Result};
use ferrogpu_engine::Memory;
use parking_lot::Mutex;

use crate::buffer::Buffer;
use crate::graph::{Node, Operand};
use crate::layout::{Layout, checked_size};
use crate::{Arrays, DType, Device};

#[derive(Clone)]
pub struct Array {
    storage: Arc<Storage>,
    pub(crate) layout: Layout,
}

/// What all views of an array share.
struct Storage {
    device: Arc<Device>,
    dtype: DType,
    contents: Mutex<Contents>,
}

#[derive(Clone)]
enum Contents {
    /// Nothing can write these elements.
    Constant(Arc<Node>),
    /// Others know the memory. The node stands for what it has held since it was last written, if any step needs that.
    Writable(Buffer, Weak<Node>),
}

impl Array {
    fn new(device: &Arc<Device>, dtype: DType, contents: Contents, shape: &[i64]) -> Self {
        let storage = Storage { device: device.clone(), dtype, contents: Mutex::new(contents) };
        Self { storage: Arc::new(storage), layout: Layout::dense(shape) }
    }

    pub(crate) fn of(node: Arc<Node>, shape: &[i64]) -> Self {
        Self::new(&node.device.clone(), node.dtype, Contents::Constant(node), shape)
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.storage.device
    }

    pub fn dtype(&self) -> DType {
        self.storage.dtype
    }

    pub fn shape(&self) -> &[i64] {
        &self.layout.shape
    }

    pub fn rank(&self) -> usize {
        self.layout.shape.len()
    }

    pub fn size(&self) -> i64 {
        self.layout.size()
    }

    pub fn is_contiguous(&self) -> bool {
        self.layout.is_dense()
    }

    pub(crate) fn view(&self, layout: Layout) -> Self {
        Self { storage: self.storage.clone(), layout }
    }

    /// The present value, which later writes don't change.
    pub(crate) fn node(&self) -> Arc<Node> {
        let mut contents = self.storage.contents.lock();
        let (buffer, present) = match &mut *contents {
            Contents::Constant(node) => return node.clone(),
            Contents::Writable(buffer, present) => (buffer, present),
        };
        present.upgrade().filter(|node| !node.has_moved.load(SeqCst)).unwrap_or_else(|| {
            let node = Node::stored(self.device(), buffer.clone());
            *present = Arc::downgrade(&node);
            buffer.memory.defer_read(present.clone());
            node
        })
    }

    pub(crate) fn operand(&self, dtype: DType) -> Operand {
        Operand::Elements(self.node(), self.layout.clone(), dtype)
    }
}

impl Arrays<'_> {
    /// An array over a buffer that an algorithm has filled.
    pub(crate) fn result(&self, buffer: Buffer, shape: &[i64]) -> Array {
        Array::of(Node::stored(self.device, buffer), shape)
    }

    /// An array over bytes of a user's memory, without a copy.
    pub fn wrap(&self, memory: Arc<Memory>, bytes: Range<usize>, dtype: DType, shape: &[i64]) -> Result<Array> {
        self.check_supports(dtype)?;
        let (size, each) = (checked_size(shape)?, dtype.bytes());
        if !Arc::ptr_eq(memory.gpu(), &self.device.gpu) {
            return Err(Error::argument(format!("the memory belongs to another Gpu than {}", self.hardware().name)));
        }
        if bytes.len() != size as usize * each || bytes.end > memory.bytes() {
            let (wanted, given) = (size as usize * each, bytes.len());
            return Err(Error::argument(format!("{dtype} {shape:?} takes {wanted} bytes, but the memory has {given}")));
        }
        if !(memory.buffer().0 as usize + bytes.start).is_multiple_of(each) || !bytes.start.is_multiple_of(each) {
            return Err(Error::argument(format!("the memory doesn't start at a whole {dtype}")));
        }
        let buffer = Buffer::over(memory, dtype, (bytes.start / each) as i64, size);
        Ok(Array::new(self.device, dtype, Contents::Writable(buffer, Weak::new()), shape))
    }

    /// Queues the work that puts the array's elements in memory, if they are not there yet.
    pub fn evaluate(&self, array: &Array) -> Result<()> {
        self.store(&array.node()).map(drop)
    }

    /// The buffer behind an array, which anything may write from now on.
    pub(crate) fn writable(&self, array: &Array) -> Result<Buffer> {
        if array.layout.repeats() {
            return Err(Error::argument("a broadcast array repeats its elements, so it can't be written"));
        }
        let node = match array.storage.contents.lock().clone() {
            Contents::Constant(node) => node,
            Contents::Writable(buffer, _) => return Ok(buffer),
        };
        let stored = Buffer::clone(&*self.store(&node)?);
        let mut contents = array.storage.contents.lock();
        if let Contents::Writable(first, _) = &*contents {
            return Ok(first.clone());
        }
        let present = Arc::downgrade(&node);
        stored.memory.defer_read(present.clone());
        *contents = Contents::Writable(stored.clone(), present);
        Ok(stored)
    }

    /// The bytes that hold a contiguous array, for a user's kernel or copy to read or write.
    pub fn memory(&self, array: &Array) -> Result<(Arc<Memory>, Range<usize>)> {
        if !array.is_contiguous() {
            let Layout { shape, strides, .. } = &array.layout;
            return Err(Error::argument(format!(
                "the view of shape {shape:?} and strides {strides:?} has gaps or another order; use its copy()"
            )));
        }
        let buffer = self.writable(array)?;
        let bytes = buffer.bytes(array.layout.offset, array.size());
        Ok((buffer.memory, bytes))
    }

    /// The array's elements without gaps: a buffer, and the element of it at which they start.
    pub(crate) fn contiguous(&self, array: &Array) -> Result<(Arc<Buffer>, i64)> {
        let node = array.node();
        // A small part of a pending value is computed by itself.
        let is_part = node.pending().is_some_and(|whole| whole.shape.iter().product::<i64>() > array.size());
        if array.is_contiguous() && !is_part {
            return Ok((self.store(&node)?, array.layout.offset));
        }
        Ok((self.store(&self.copy(array)?.node())?, 0))
    }

    /// Says that several passes will read the array, so that the first stores it if it fits.
    pub(crate) fn will_reread(&self, array: &Array) {
        array.node().count_use();
    }
}
