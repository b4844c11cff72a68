//! What kernels print. Drivers write it to the process's standard output, which a notebook doesn't show.

use ferrogpu_device::Result;

/// Collects the process's standard output from now on. Returns a descriptor of where it went before.
pub fn capture() -> Result<i32> {
    #[cfg(unix)]
    return unix::capture()
        .map_err(|error| ferrogpu_device::Error::state(format!("can't capture what kernels print: {error}")));
    #[cfg(not(unix))]
    Err(ferrogpu_device::Error::unsupported("what kernels print can't be captured on this platform"))
}

/// What was collected since the last call.
pub fn take() -> Vec<u8> {
    #[cfg(unix)]
    return unix::take();
    #[cfg(not(unix))]
    Vec::new()
}

#[cfg(unix)]
mod unix {
    use std::io::{self, PipeReader, Read, Write};
    use std::os::fd::{AsFd, AsRawFd, IntoRawFd};

    use parking_lot::Mutex;

    /// The most bytes that are kept between two calls of [`take`].
    const LIMIT: usize = 64 << 10;

    static CAPTURE: Mutex<Option<Capture>> = Mutex::new(None);

    struct Capture {
        pipe: PipeReader,
        original: i32,
        text: Vec<u8>,
        dropped: usize,
    }

    impl Capture {
        /// Reads about as much as a pipe can hold, so a kernel that never stops printing can't keep the lock.
        fn drain(&mut self) {
            let _ = (&self.pipe).take(1 << 20).read_to_end(&mut self.text);
            self.dropped += self.text.len().saturating_sub(LIMIT);
            self.text.truncate(LIMIT);
        }
    }

    pub fn capture() -> io::Result<i32> {
        let mut capture = CAPTURE.lock();
        if let Some(running) = &*capture {
            return Ok(running.original);
        }
        let original = io::stdout().as_fd().try_clone_to_owned()?;
        let (pipe, writer) = io::pipe()?;
        let watched = pipe.try_clone()?;
        std::thread::Builder::new().name("ferrogpu-printed".into()).spawn(move || keep_empty(&watched))?;
        // SAFETY: these take descriptors that are open, and no pointers.
        if unsafe {
            libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) < 0
                || libc::dup2(writer.as_raw_fd(), libc::STDOUT_FILENO) < 0
        } {
            return Err(io::Error::last_os_error());
        }
        Ok(capture.insert(Capture { pipe, original: original.into_raw_fd(), text: Vec::new(), dropped: 0 }).original)
    }

    /// A full pipe would stop the driver. Ends once nothing can write to it.
    fn keep_empty(pipe: &PipeReader) {
        let mut watch = libc::pollfd { fd: pipe.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        while watch.revents & !libc::POLLIN == 0 {
            // SAFETY: there is one entry.
            unsafe { libc::poll(&mut watch, 1, -1) };
            CAPTURE.lock().iter_mut().for_each(Capture::drain);
        }
    }

    pub fn take() -> Vec<u8> {
        // SAFETY: null stands for all of C's streams. The lock is free, so the pipe is being emptied.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        let Some(capture) = &mut *CAPTURE.lock() else { return Vec::new() };
        capture.drain();
        let mut text = std::mem::take(&mut capture.text);
        if capture.dropped > 0 {
            let _ = writeln!(text, "\n[and {} more bytes]", std::mem::take(&mut capture.dropped));
        }
        text
    }
}
