//! What a row says about a property.

/// How a value is laid out by the driver, and so which Java type it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Int,
    Long,
    /// A C string.
    Text,
    /// An array of 32-bit numbers.
    Ints,
    /// An array of pointer-sized numbers.
    Sizes,
    /// An array of `cl_name_version`.
    NamedVersions,
    /// 16 bytes.
    Uuid,
    /// Bytes that are shown as hexadecimal digits.
    Opaque,
    /// `cl_device_pci_bus_info_khr`.
    PciBusInfo,
    /// `cl_device_topology_amd`.
    PciTopology,
}

/// What a number means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Plain,
    Bytes,
    Kibibytes,
    Bits,
    Kilohertz,
    Megahertz,
    Nanoseconds,
    Pixels,
    Hex,
    /// A C `int` that holds a truth value.
    YesNo,
    /// A size along each axis.
    Extent,
    /// A packed `cl_version`.
    Version,
    /// 1000 times the major version plus 10 times the minor one.
    CudaVersion,
    /// The name of each bit, lowest first.
    Flags(&'static [&'static str]),
    /// The name of each value.
    Choice(&'static [(i64, &'static str)]),
}

/// One property.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// The constant's name, in Rust and in Java.
    pub name: &'static str,
    /// The number that the driver is asked for; for HIP, the field's offset in bytes.
    pub id: u32,
    pub kind: Kind,
    pub section: &'static str,
    pub label: &'static str,
    pub unit: Unit,
    /// The OpenCL version that made the query core.
    pub since: Option<(u32, u32)>,
    /// The OpenCL extensions that each allow the query.
    pub extensions: &'static [&'static str],
    /// The value can change, so it is read at each use.
    pub live: bool,
    /// The number of elements in a HIP field.
    pub count: usize,
    /// The CUDA attributes that fill a HIP field on an NVIDIA card.
    pub from_cuda: &'static [Row],
    /// The Java record that gives each of the flags a method.
    pub record: Option<&'static str>,
    accessor: Option<&'static str>,
    key: Option<&'static str>,
}

impl Row {
    pub(crate) const fn new(
        name: &'static str,
        id: u32,
        kind: Kind,
        section: &'static str,
        label: &'static str,
    ) -> Self {
        Self {
            name,
            id,
            kind,
            section,
            label,
            unit: Unit::Plain,
            since: None,
            extensions: &[],
            live: false,
            count: 1,
            from_cuda: &[],
            record: None,
            accessor: None,
            key: None,
        }
    }

    pub(crate) const fn unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub(crate) const fn since(self, major: u32, minor: u32) -> Self {
        Self { since: Some((major, minor)), ..self }
    }

    pub(crate) const fn with(self, extensions: &'static [&'static str]) -> Self {
        Self { extensions, ..self }
    }

    pub(crate) const fn live(self) -> Self {
        Self { live: true, ..self }
    }

    pub(crate) const fn count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    pub(crate) const fn cuda(self, from_cuda: &'static [Row]) -> Self {
        Self { from_cuda, ..self }
    }

    pub(crate) const fn record(self, record: &'static str) -> Self {
        Self { record: Some(record), ..self }
    }

    /// Names the accessor, where the mirrored API departs from the constant's name.
    pub(crate) const fn named(self, accessor: &'static str) -> Self {
        Self { accessor: Some(accessor), ..self }
    }

    /// Gives the driver's name for the property, where it lacks the table's prefix.
    pub(crate) const fn key(self, key: &'static str) -> Self {
        Self { key: Some(key), ..self }
    }

    /// The Java method's name: the constant in camel case, unless the row names another.
    pub fn accessor(&self) -> String {
        if let Some(accessor) = self.accessor {
            return accessor.to_owned();
        }
        let mut accessor = String::new();
        let mut previous = 'A';
        for letter in self.name.chars() {
            if previous == '_' || previous.is_ascii_digit() && letter == 'D' {
                accessor.push(letter);
            } else if letter != '_' {
                accessor.push(letter.to_ascii_lowercase());
            }
            previous = letter;
        }
        accessor
    }

    /// What a driver must have for the query, as in "OpenCL 2.1 or cl_khr_il_program".
    pub fn requirement(&self) -> Option<String> {
        let version = self.since.map(|(major, minor)| format!("OpenCL {major}.{minor}"));
        let extensions = self.extensions.iter().map(|&name| name.to_owned());
        let choices: Vec<_> = version.into_iter().chain(extensions).collect();
        (!choices.is_empty()).then(|| choices.join(" or "))
    }
}

/// The properties of one kind of object.
#[derive(Debug)]
pub struct Table {
    /// What the driver's headers put before each row's name; `None` for the fields of a struct.
    pub prefix: Option<&'static str>,
    pub rows: &'static [Row],
}

impl Table {
    /// The name that the driver's documentation uses for `row`.
    pub fn key(&self, row: &Row) -> String {
        match (row.key, self.prefix) {
            (Some(key), _) => key.to_owned(),
            (None, Some(prefix)) => format!("{prefix}{}", row.name),
            (None, None) => row.accessor(),
        }
    }
}
