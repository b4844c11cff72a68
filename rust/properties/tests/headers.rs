//! The OpenCL rows against the C headers that Khronos publishes.

#[macro_use]
extern crate ferrogpu_harness;

use std::collections::HashMap;

use ferrogpu_properties::{cuda, opencl_device, opencl_platform};

fn main() {
    ferrogpu_harness::run();
}

/// The constants of a header that are written in hexadecimal.
fn constants(header: &str) -> Option<HashMap<String, u32>> {
    let text = std::fs::read_to_string(format!("/usr/include/CL/{header}")).ok()?;
    let constant = |line: &str| {
        let mut words = line.strip_prefix("#define")?.split_whitespace();
        Some((words.next()?.to_owned(), u32::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()?))
    };
    Some(text.lines().filter_map(constant).collect())
}

#[test]
fn opencl_rows_match_the_headers_and_cover_the_core() {
    let Some((core, extensions)) = constants("cl.h").zip(constants("cl_ext.h")) else {
        assert!(std::env::var_os("FERROGPU_TEST_REQUIRE_ORACLES").is_none(), "opencl-c-headers is missing");
        return ferrogpu_harness::skip("opencl-c-headers is not installed");
    };
    for (table, core_ids) in [(&opencl_device::TABLE, 0x1000..=0x1072), (&opencl_platform::TABLE, 0x900..=0x907)] {
        let mut unknown = Vec::new();
        for row in table.rows {
            let key = table.key(row);
            match core.get(&key).or(extensions.get(&key)) {
                Some(&id) => assert_eq!(row.id, id, "{key}"),
                None => unknown.push(key),
            }
        }
        // Headers from 2023 lack four of NVIDIA's queries and four recent ones.
        assert!(unknown.len() <= 8, "no header has {unknown:?}");
        for (name, id) in core.iter().filter(|(_, id)| core_ids.contains(*id)) {
            assert!(table.rows.iter().any(|row| row.id == *id), "{name} has no row");
        }
    }
}

#[test]
fn cuda_rows_leave_no_attribute_out() {
    let missing: Vec<_> = (1..=158).filter(|&id| cuda::TABLE.rows.iter().all(|row| row.id != id)).collect();
    assert_eq!(missing, []);
}
