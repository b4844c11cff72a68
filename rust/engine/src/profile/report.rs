//! What a profile found.

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use serde_json::json;

use super::{Activity, ActivityKind};

/// The timeline ends here, so that a long profile takes bounded memory. The totals go on.
const MOST_INTERVALS: usize = 200_000;

#[derive(Default)]
pub struct Report {
    /// From the start until the last work was done.
    pub wall_time: Duration,
    pub totals: Vec<Total>,
    /// In the order of their starts, once the report is finished.
    pub timeline: Vec<Interval>,
    places: HashMap<ActivityKind, HashMap<String, usize>>,
}

/// All work of one kind and name.
pub struct Total {
    pub kind: ActivityKind,
    pub name: String,
    pub calls: u64,
    pub time: Duration,
    pub bytes: u64,
}

pub struct Interval {
    /// An index into the totals.
    pub total: usize,
    pub lane: Lane,
    pub start: Duration,
    pub time: Duration,
    pub bytes: usize,
}

/// Where work ran. Each kind is numbered in the order of first use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Stream(usize),
    Thread(usize),
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stream(number) => write!(f, "stream {number}"),
            Self::Thread(number) => write!(f, "thread {number}"),
        }
    }
}

impl Report {
    pub(super) fn total_of(&mut self, Activity { kind, name, .. }: Activity) -> usize {
        let places = self.places.entry(kind).or_default();
        places.get(name).copied().unwrap_or_else(|| {
            places.insert(name.to_owned(), self.totals.len());
            self.totals.push(Total { kind, name: name.to_owned(), calls: 0, time: Duration::ZERO, bytes: 0 });
            self.totals.len() - 1
        })
    }

    pub(super) fn add(&mut self, total: usize, lane: Lane, start: Duration, time: Duration, bytes: usize) {
        let sum = &mut self.totals[total];
        (sum.calls, sum.time, sum.bytes) = (sum.calls + 1, sum.time + time, sum.bytes + bytes as u64);
        if self.timeline.len() < MOST_INTERVALS {
            self.timeline.push(Interval { total, lane, start, time, bytes });
        }
    }

    pub(super) fn finished(mut self, wall_time: Duration) -> Self {
        // An interval comes before those that it holds.
        self.timeline.sort_by_key(|interval| (interval.start, std::cmp::Reverse(interval.time)));
        Self { wall_time, ..self }
    }

    /// The timeline in the Trace Event Format, which Perfetto and `chrome://tracing` open.
    pub fn chrome_trace(&self) -> String {
        let place = |lane| match lane {
            Lane::Stream(number) => (1, number),
            Lane::Thread(number) => (2, number),
        };
        let processes = [(1, "device"), (2, "host")]
            .map(|(pid, name)| json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}));
        let lanes: std::collections::BTreeSet<_> = self.timeline.iter().map(|interval| interval.lane).collect();
        let threads = lanes.into_iter().map(|lane| {
            let (pid, tid) = place(lane);
            json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": lane.to_string()}})
        });
        let intervals = self.timeline.iter().map(|interval| {
            let (Total { kind, name, .. }, (pid, tid)) = (&self.totals[interval.total], place(interval.lane));
            let [ts, dur] = [interval.start, interval.time].map(|time| time.as_nanos() as f64 / 1e3);
            let (cat, args) = (format!("{kind:?}"), json!({"bytes": interval.bytes}));
            json!({"ph": "X", "name": name, "cat": cat, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args})
        });
        let events: Vec<_> = processes.into_iter().chain(threads).chain(intervals).map(|it| it.to_string()).collect();
        format!("{{\"traceEvents\": [\n{}\n]}}\n", events.join(",\n"))
    }
}
