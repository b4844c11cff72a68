//! The fields of `hipDeviceProp_t`, for AMD and for NVIDIA cards.

use ferrogpu_cuda::attributes::Attributes;
use ferrogpu_device::properties::{Described, Value};
use ferrogpu_device::{Error, Result};
use ferrogpu_properties::{Kind, Row, Table, hip as rows};

/// The struct as the HIP runtime filled it.
pub struct Properties(Vec<u8>);

impl Properties {
    pub fn of(ordinal: i32) -> Result<Self> {
        crate::runtime::get()?.properties(ordinal).map(Self)
    }
}

impl Described for Properties {
    fn table(&self) -> &'static Table {
        &rows::TABLE
    }

    fn read(&self, row: &Row) -> Result<Value> {
        let width = match row.kind {
            Kind::Text => 1,
            Kind::Long => size_of::<u64>(),
            _ => size_of::<i32>(),
        };
        Ok(match Value::decode(row.kind, &self.0[row.id as usize..][..width * row.count])? {
            // The bits above the named flags are padding.
            Value::Number(bits) if row.id == rows::ARCH.id => Value::Number(bits & ALL_ARCH_FLAGS),
            Value::Number(number) if row.kind == Kind::Int => Value::Number((number as i32).into()),
            value => value,
        })
    }
}

const ALL_ARCH_FLAGS: i64 = (1 << rows::ARCH_FLAGS.len()) - 1;

/// The struct as HIP's NVIDIA platform would fill it.
pub struct OnCuda(pub Attributes);

impl Described for OnCuda {
    fn table(&self) -> &'static Table {
        &rows::TABLE
    }

    fn read(&self, row: &Row) -> Result<Value> {
        let number = |attribute| self.0.read(attribute).map(|value| value.number());
        match (row.from_cuda, row.kind) {
            // The last flag came with compute capability 3.5, the oldest that CUDA 11 drivers run.
            ([], _) if row.id == rows::ARCH.id => Ok(Value::Number(ALL_ARCH_FLAGS)),
            ([], _) => Err(Error::unsupported("only AMD cards have it")),
            ([name], Kind::Text) => self.0.read(name),
            ([attribute], _) => number(attribute).map(Value::Number),
            (axes, _) => axes.iter().map(number).collect::<Result<_>>().map(Value::Numbers),
        }
    }
}
