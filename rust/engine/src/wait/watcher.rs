//! The one thread that polls the driver for all sleeping waits. It exists only while there are some.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::task::Waker;
use std::thread::Thread;
use std::time::{Duration, Instant};

use ferrogpu_device::Result;
use ferrogpu_device::backend::Completion;
use ferrogpu_device::wait::pause;
use parking_lot::Mutex;

use super::{Condition, Subscription};
use crate::queue::{Position, Queue};

/// A sleep takes about this much longer than it is asked to, so a shorter pause is spent awake.
const SHORTEST_SLEEP: Duration = Duration::from_micros(60);
const SHARED_PAUSE: Duration = Duration::from_micros(6);
const LINGER: Duration = Duration::from_micros(100);
const IDLE_TIMEOUT: Duration = Duration::from_secs(1);

/// The waits for one queue.
#[derive(Default)]
pub struct Sleepers {
    /// One more than the first command that a waker waits for; zero for none.
    first: AtomicU64,
    list: Mutex<List>,
    /// Held by the one wait that asks the driver, and tells when that was last done beside other threads.
    asked: Mutex<Option<Instant>>,
}

#[derive(Default)]
struct List {
    /// By command, and then by arrival.
    wakers: BTreeMap<(u64, u64), Waker>,
    arrivals: u64,
    watched: bool,
    /// When the youngest wait began, or one last ended. The longer ago, the rarer the polls.
    news: Option<Instant>,
}

struct Watcher {
    added: Vec<Arc<Queue>>,
    thread: Option<Thread>,
}

static WATCHER: Mutex<Watcher> = Mutex::new(Watcher { added: Vec::new(), thread: None });

impl Sleepers {
    /// Wakes those that wait for a command up to `number`.
    pub fn wake(&self, number: u64) {
        if (1..=number.saturating_add(1)).contains(&self.first.load(SeqCst)) {
            let mut list = self.list.lock();
            let due: Vec<_> = list.wakers.extract_if(..=(number, u64::MAX), |_, _| true).collect();
            list.news = Some(Instant::now());
            self.note_first(&list);
            drop(list);
            due.into_iter().for_each(|(_, waker)| waker.wake());
        }
    }

    fn note_first(&self, list: &List) {
        self.first.store(list.wakers.first_key_value().map_or(0, |(&(number, _), _)| number + 1), SeqCst);
    }
}

impl Queue {
    /// Runs `poll` unless another wait is asking the driver, or has just done so. While other threads use the queue,
    /// eager polls would keep the driver's lock from them.
    fn ask_in_turn(&self, number: u64, poll: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(mut asked) = (!self.sleepers.asked.is_locked()).then(|| self.sleepers.asked.try_lock()).flatten()
        else {
            return Ok(());
        };
        if self.last_number() > number {
            let (now, pause) = (Instant::now(), if self.is_submitting() { 8 * SHARED_PAUSE } else { SHARED_PAUSE });
            if asked.is_some_and(|asked| now - asked < pause) {
                return Ok(());
            }
            *asked = Some(now);
        }
        poll()
    }
}

impl Condition for Position {
    fn is_true(&self) -> Result<bool> {
        self.reached()
    }

    fn glance(&self) -> Result<bool> {
        if !self.known_reached() {
            self.queue.expect_wait(self.number);
            self.queue.ask_in_turn(self.number, || self.queue.poll_oldest_awaited(self.number))?;
        }
        Ok(self.known_reached())
    }

    fn needs_cores(&self) -> bool {
        self.queue.needs_cores
    }

    fn subscribe(&self, waker: &Waker, since: Instant) -> Subscription {
        let (queue, sleepers) = (self.queue.clone(), &self.queue.sleepers);
        let mut list = sleepers.list.lock();
        list.arrivals += 1;
        let key = (self.number, list.arrivals);
        list.wakers.insert(key, waker.clone());
        let is_news = list.news.is_none_or(|news| news < since);
        list.news = list.news.max(Some(since));
        sleepers.note_first(&list);
        let is_new = !std::mem::replace(&mut list.watched, true);
        drop(list);
        // Whoever completes the command from now on sees the waker.
        if self.known_reached() {
            sleepers.wake(self.number);
        }
        if is_new || is_news {
            let mut watcher = WATCHER.lock();
            watcher.added.extend(is_new.then(|| queue.clone()));
            match &watcher.thread {
                Some(thread) => thread.unpark(),
                // If no thread can start now, the next wait tries again. A sleeping one also polls by itself.
                None => {
                    let started = std::thread::Builder::new().name("ferrogpu-watcher".into()).spawn(watch);
                    watcher.thread = started.ok().map(|started| started.thread().clone());
                }
            }
        }
        Subscription::ended_by(move || {
            let mut list = queue.sleepers.list.lock();
            list.wakers.remove(&key);
            queue.sleepers.note_first(&list);
        })
    }
}

fn watch() {
    // Each with when it was last polled.
    let mut queues: Vec<(Arc<Queue>, Instant)> = Vec::new();
    let mut busy_at = Instant::now();
    loop {
        let mut watcher = WATCHER.lock();
        let now = Instant::now();
        queues.extend(watcher.added.drain(..).map(|queue| (queue, now)));
        if !queues.is_empty() {
            busy_at = now;
        } else if now - busy_at >= IDLE_TIMEOUT {
            watcher.thread = None;
            return;
        }
        drop(watcher);
        // Waking this thread costs the next wait microseconds, so it stays up for a moment.
        let lingers = queues.is_empty() && now - busy_at < LINGER;
        let (crowd, mut sleep) = (queues.len() / 64, if lingers { Duration::ZERO } else { IDLE_TIMEOUT });
        queues.retain_mut(|(queue, polled)| {
            let mut list = queue.sleepers.list.lock();
            let Some((&(number, _), _)) = list.wakers.first_key_value() else {
                list.watched = false;
                return false;
            };
            let pause = pause(list.news.map_or(Duration::ZERO, |news| now.saturating_duration_since(news)), crowd);
            drop(list);
            // Polling a little early lets many queues share one round.
            if now - *polled >= pause / 2 {
                *polled = now;
                match queue.ask_in_turn(number, || queue.poll(number).map(drop)).map(|()| queue.has_completed(number)) {
                    Ok(true) => {
                        queue.sleepers.wake(number);
                        sleep = Duration::ZERO;
                    }
                    Ok(false) => {}
                    // Each of them asks again, and so gets the error itself.
                    Err(_) => queue.sleepers.wake(u64::MAX),
                }
            }
            sleep = sleep.min((*polled + pause).saturating_duration_since(now));
            true
        });
        if queues.is_empty() && busy_at == now {
            continue;
        }
        if sleep >= SHORTEST_SLEEP {
            std::thread::park_timeout(sleep);
        } else if lingers || queues.iter().any(|(queue, _)| queue.needs_cores) {
            std::thread::yield_now();
        }
    }
}
