//! Reads the driver's description of a copy, and decides whether the driver is sure to accept it.
//!
//! A copy in pieces could fail halfway, where the plain call writes nothing. So whatever is doubtful goes to the plain
//! call, which also keeps its error codes the driver's own.

use ferrogpu_cuda::Driver;
use ferrogpu_cuda::sys::{CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUarray, CUdeviceptr, CUmemorytype};
use ferrogpu_device::backend::{Extent, Pitch, Place, RawBuffer, RawImage};

use crate::formats::{ArrayShape, integer};

/// One side of a [`Shape`].
pub struct Side {
    kind: u32,
    device: CUdeviceptr,
    array: CUarray,
    origin: [usize; 3],
    level: usize,
    pitch: usize,
    height: usize,
}

/// A 2D or 3D copy, but for its host pointer.
pub struct Shape {
    pub(super) to: Side,
    pub(super) from: Side,
    pub(super) extent: Extent,
}

/// Reads the fields that both structs have.
macro_rules! plane {
    ($copy:ident) => {
        Shape {
            to: plane!($copy, dstMemoryType, dstDevice, dstArray, dstXInBytes, dstY, dstPitch),
            from: plane!($copy, srcMemoryType, srcDevice, srcArray, srcXInBytes, srcY, srcPitch),
            extent: Extent { row_bytes: (*$copy).WidthInBytes, rows: (*$copy).Height, slices: 1 },
        }
    };
    ($copy:ident, $kind:ident, $device:ident, $array:ident, $x:ident, $y:ident, $pitch:ident) => {
        Side {
            kind: integer(&raw const (*$copy).$kind),
            device: (*$copy).$device,
            array: (*$copy).$array,
            origin: [(*$copy).$x, (*$copy).$y, 0],
            level: 0,
            pitch: (*$copy).$pitch,
            height: 0,
        }
    };
}

impl Shape {
    /// # Safety
    /// `copy` must be readable. Its enums may hold any integer.
    pub unsafe fn of_2d(copy: *const CUDA_MEMCPY2D) -> Self {
        // SAFETY: the struct is readable, and its enums are read as integers.
        unsafe { plane!(copy) }
    }

    /// # Safety
    /// As for [`of_2d`](Self::of_2d).
    pub unsafe fn of_3d(copy: *const CUDA_MEMCPY3D) -> Self {
        // SAFETY: as in `of_2d`.
        unsafe {
            let Self { mut to, mut from, extent } = plane!(copy);
            (to.origin[2], to.level, to.height) = ((*copy).dstZ, (*copy).dstLOD, (*copy).dstHeight);
            (from.origin[2], from.level, from.height) = ((*copy).srcZ, (*copy).srcLOD, (*copy).srcHeight);
            Self { to, from, extent: Extent { slices: (*copy).Depth, ..extent } }
        }
    }
}

/// Where a copy's rows lie in linear memory.
#[derive(Clone, Copy)]
pub struct Rows {
    pub offset: usize,
    pub pitch: Pitch,
    /// Just past the last byte.
    pub end: usize,
    /// False if a pitch was out of range. One that was too small has been widened to what the copy needs.
    pub regular: bool,
}

impl Rows {
    pub fn flat(bytes: usize) -> Self {
        Self { offset: 0, pitch: Extent::flat(bytes).packed(), end: bytes, regular: true }
    }
}

impl Side {
    pub fn is_on_host(&self) -> bool {
        self.kind == CUmemorytype::CU_MEMORYTYPE_HOST as u32
    }

    /// `None` on overflow.
    pub fn rows(&self, extent: Extent) -> Option<Rows> {
        let [x, y, z] = self.origin;
        let row = self.pitch.max(x.checked_add(extent.row_bytes)?);
        let height = self.height.max(y.checked_add(extent.rows)?);
        let pitch = Pitch { row, slice: row.checked_mul(height)? };
        let offset = z.checked_mul(pitch.slice)?.checked_add(y * row)?.checked_add(x)?;
        let plane = self.height == 0 && z == 0 && extent.slices == 1;
        // The driver takes a pitch of zero for rows without gaps.
        let pitched = row == self.pitch || self.pitch == 0 && x == 0;
        let regular = pitched && row <= i32::MAX as usize && (plane || height == self.height) && self.level == 0;
        Some(Rows { offset, pitch, end: offset.checked_add(extent.span(pitch)?)?, regular })
    }

    /// The place on the device, if the copy certainly fits it.
    ///
    /// # Safety
    /// The side's CUDA array, if it has one, is live.
    pub unsafe fn place(&self, driver: &Driver, extent: Extent) -> Option<Place> {
        if self.kind == CUmemorytype::CU_MEMORYTYPE_DEVICE as u32
            || self.kind == CUmemorytype::CU_MEMORYTYPE_UNIFIED as u32
        {
            return buffer(driver, self.device, self.rows(extent)?);
        }
        if self.kind != CUmemorytype::CU_MEMORYTYPE_ARRAY as u32 || self.level != 0 || self.array.is_null() {
            return None;
        }
        // SAFETY: the array is live.
        let shape = unsafe { ArrayShape::of(driver, self.array) }.ok()?;
        let (ArrayShape { width, height, depth, .. }, texel_bytes) = (shape, shape.plain_texel_bytes()?);
        let (size, limits) = ([extent.row_bytes, extent.rows, extent.slices], [width * texel_bytes, height, depth]);
        let fits =
            (0..3).all(|axis| self.origin[axis].checked_add(size[axis]).is_some_and(|end| end <= limits[axis].max(1)));
        let whole_texels = self.origin[0].is_multiple_of(texel_bytes) && extent.row_bytes.is_multiple_of(texel_bytes);
        // One slice of a deep array may come from a 2D call, which has rules of its own for that.
        (fits && whole_texels && (depth == 0 || extent.slices > 1)).then_some(Place::Image {
            image: RawImage(self.array as usize),
            origin: self.origin,
            texel_bytes,
        })
    }
}

/// The place at `address`, if the rows lie within one allocation.
pub fn buffer(driver: &Driver, address: CUdeviceptr, rows: Rows) -> Option<Place> {
    let (mut base, mut bytes) = (0, 0);
    // SAFETY: writes two integers, and only looks the address up.
    unsafe { driver.cuMemGetAddressRange(&mut base, &mut bytes, address) }.is_ok().then_some(())?;
    let room = bytes.checked_sub(usize::try_from(address.checked_sub(base)?).ok()?)?;
    let place = Place::Buffer { buffer: RawBuffer(address), offset: rows.offset, pitch: rows.pitch };
    (rows.regular && rows.end <= room).then_some(place)
}
