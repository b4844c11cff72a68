mod device;

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use device::{Device, FAST, SLOW};
use ferrogpu_device::ErrorKind;
use ferrogpu_device::backend::{Pitch, RawBuffer};

use super::Direction::{Download, Upload};
use super::pool::Size;
use super::*;

const MIB: usize = 1 << 20;

/// The budget is the process's, and a test that exhausts it would take the others' chunks.
static BUDGET: parking_lot::Mutex<()> = parking_lot::Mutex::new(());

/// Bytes that differ from those a block, a chunk or a row away.
fn noise(bytes: usize, seed: u8) -> Vec<u8> {
    let period: Vec<u8> = (0..65_521u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 24) as u8 ^ seed).collect();
    let mut noise = period.repeat(bytes / period.len() + 1);
    noise.truncate(bytes);
    noise
}

struct Rig {
    device: Arc<Device>,
    staging: Staging,
}

/// Rows within a vector.
struct Rows<'a>(&'a mut [u8], usize, Pitch);

impl Rig {
    fn new(unified: bool) -> Self {
        let device = Arc::new(Device { unified, ..Device::default() });
        Self { staging: Staging::new(device.clone()), device }
    }

    fn copy(&self, direction: Direction, queue: RawQueue, device: Rows, host: Rows, extent: Extent) -> Result<()> {
        let waiter = if queue == SLOW { Waiter::PATIENT.within(Duration::from_millis(100)) } else { Waiter::PATIENT };
        let place =
            Place::Buffer { buffer: RawBuffer(device.0.as_mut_ptr() as u64), offset: device.1, pitch: device.2 };
        // SAFETY: each test sizes its vectors for the extent, and lets the device finish before it drops them.
        unsafe {
            let memory = FixedMemory::of(host.0);
            let host = HostSide { memory: &memory, offset: host.1, pitch: host.2 };
            self.staging.transfer(direction, &queue, place, host, extent, &waiter)
        }
    }

    fn flat(&self, direction: Direction, queue: RawQueue, device: &mut [u8], host: &mut [u8]) -> Result<()> {
        let extent = Extent::flat(host.len());
        self.copy(direction, queue, Rows(device, 0, extent.packed()), Rows(host, 0, extent.packed()), extent)
    }

    fn round_trip(&self, bytes: usize, seed: u8) {
        let (mut sent, mut device, mut back) = (noise(bytes, seed), vec![0; bytes], vec![0; bytes]);
        self.flat(Upload, FAST, &mut device, &mut sent).unwrap();
        // An upload has read its source when it returns.
        sent.fill(0);
        self.flat(Download, FAST, &mut device, &mut back).unwrap();
        assert!(back == noise(bytes, seed), "{bytes} bytes");
    }
}

#[test]
fn flat_copies_are_exact_around_every_boundary() {
    let _alone = BUDGET.lock();
    for rig in [Rig::new(false), Rig::new(true)] {
        for bytes in [2, SMALL, 192 << 10, 256 << 10, 2 * MIB, 4 * MIB] {
            (bytes - 1..=bytes + 1).for_each(|bytes| rig.round_trip(bytes, bytes as u8));
        }
        rig.round_trip(37 * MIB + 5, 9);
    }
}

#[test]
fn pitched_copies_leave_the_gaps_alone() {
    let _alone = BUDGET.lock();
    let shapes =
        [(3, 5, 2), (1000, 3000, 1), (100, 70, 400), (4100, 33, 21), (70_001, 9, 5), (2_500_000, 2, 1), (4, 1, 50_000)];
    for (rig, (row_bytes, rows, slices)) in
        [false, true].into_iter().flat_map(|unified| shapes.map(|shape| (Rig::new(unified), shape)))
    {
        let extent = Extent { row_bytes, rows, slices };
        let padded = |gap, more_rows| Pitch { row: row_bytes + gap, slice: (row_bytes + gap) * (rows + more_rows) };
        for (near, far) in [(padded(13, 1), padded(0, 0)), (padded(0, 0), padded(64, 2)), (padded(0, 1), padded(1, 0))]
        {
            for direction in [Upload, Download] {
                let (mut host, mut device) = (noise(near.slice * slices + 7, 1), noise(far.slice * slices + 3, 2));
                let (to, from) = direction.orient((&device, 3, far), (&host, 7, near));
                let mut expected = to.0.clone();
                for row in 0..rows * slices {
                    let at = |(_, offset, pitch): (_, usize, Pitch)| {
                        offset + row / rows * pitch.slice + row % rows * pitch.row
                    };
                    expected[at(to)..][..row_bytes].copy_from_slice(&from.0[at(from)..][..row_bytes]);
                }
                rig.copy(direction, FAST, Rows(&mut device, 3, far), Rows(&mut host, 7, near), extent).unwrap();
                rig.device.finish();
                assert!(direction.orient(device, host).0 == expected, "{direction:?} of {extent:?}, {near:?}, {far:?}");
            }
        }
    }
}

#[test]
fn shared_memory_is_mapped_and_not_staged() {
    let _alone = BUDGET.lock();
    let rig = Rig::new(true);
    rig.round_trip(3 * MIB, 1);
    let state = rig.device.state.lock();
    assert_eq!((state.copies, state.mappings, rig.device.pinned.load(Relaxed)), (0, 0, 0));
}

#[test]
fn a_large_copy_takes_few_commands_and_bounded_memory() {
    let _alone = BUDGET.lock();
    let rig = Rig::new(false);
    rig.round_trip(64 * MIB, 1);
    assert!(rig.device.state.lock().copies <= 2 * 45);
    assert!(rig.device.pinned.load(Relaxed) <= (Size::Large.window() + 2) * Size::Large.bytes());
}

#[test]
fn one_chunk_is_enough() {
    let _alone = BUDGET.lock();
    let rig = Rig::new(false);
    rig.device.state.lock().pin_limit = Some(Size::Large.bytes());
    let (mut device, mut host) = (noise(7 * MIB, 1), vec![0; 7 * MIB]);
    rig.flat(Download, FAST, &mut device, &mut host).unwrap();
    assert!(host == device);
    rig.round_trip(7 * MIB, 2);
}

#[test]
fn a_stalled_queue_holds_up_no_other_and_an_abandoned_download_writes_nothing() {
    let _alone = BUDGET.lock();
    for (unified, bytes) in [(false, 100), (false, 9 * MIB), (true, MIB)] {
        let rig = Rig::new(unified);
        rig.device.state.lock().stalled = true;
        let (mut device, mut host) = (noise(bytes, 1), vec![0; bytes]);
        let error = rig.flat(Download, SLOW, &mut device, &mut host).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Timeout), "{error}");
        assert!(rig.device.pinned.load(Relaxed) <= 2 * Size::Large.bytes());

        rig.round_trip(bytes, 3);
        // The abandoned commands run first, while this upload lies in its chunks.
        let (mut sent, mut other) = (noise(bytes, 2), vec![0; bytes]);
        rig.flat(Upload, FAST, &mut other, &mut sent).unwrap();
        rig.device.finish();
        assert!(other == sent && host == vec![0; bytes]);
        assert_eq!(rig.device.state.lock().mappings, 0);
    }
}

#[test]
fn small_uploads_queue_up_behind_stalled_work_to_a_limit() {
    let _alone = BUDGET.lock();
    let rig = Rig::new(false);
    rig.device.state.lock().stalled = true;
    let mut device = [0; 300];
    let mut upload = |at: usize| rig.flat(Upload, SLOW, &mut device[at..], &mut [at as u8 | 1]);
    let queued = (0..300).take_while(|&at| upload(at).is_ok()).count();
    assert_eq!(queued, Size::Tiny.window());
    rig.device.finish();
    assert!(device[..queued].iter().copied().eq((0..queued).map(|at| at as u8 | 1)));
}

#[test]
fn each_failing_call_is_reported_and_leaks_nothing() {
    let _alone = BUDGET.lock();
    for (unified, bytes, direction) in
        [(false, 10), (false, 5 * MIB), (true, MIB)].into_iter().flat_map(|(u, b)| [(u, b, Upload), (u, b, Download)])
    {
        let (mut device, mut host) = (noise(bytes, 1), noise(bytes, 2));
        for calls in 0.. {
            let rig = Rig::new(unified);
            rig.device.state.lock().fuse = Some(calls);
            let result = rig.flat(direction, FAST, &mut device, &mut host);
            let blown = rig.device.state.lock().fuse.take().is_none();
            assert_eq!(result.is_err(), blown);
            rig.round_trip(bytes, 3);
            let Rig { device, staging } = rig;
            drop(staging);
            assert_eq!((device.pinned.load(Relaxed), device.live_fences()), (0, 0));
            assert_eq!(device.state.lock().mappings, 0);
            if !blown {
                break;
            }
        }
    }
}

#[test]
fn many_contexts_and_threads_share_the_budget() {
    let _alone = BUDGET.lock();
    let rigs: Vec<_> = (0..8).map(|_| Rig::new(false)).collect();
    std::thread::scope(|scope| {
        for (index, rig) in rigs.iter().chain(&rigs[..2]).enumerate() {
            scope.spawn(move || [24 * MIB, 50, MIB].map(|bytes| rig.round_trip(bytes, index as u8)));
        }
    });
    assert!(rigs.iter().map(|rig| rig.device.pinned.load(Relaxed)).sum::<usize>() <= 128 * MIB);
}
