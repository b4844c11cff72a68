//! The one error type. Each kind becomes one Java exception class.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Boxed, so that a `Result<()>` fits a register on the hot paths.
#[derive(Debug, Clone, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<ErrorKind>);

#[derive(Debug, Clone, thiserror::Error)]
pub enum ErrorKind {
    /// The caller passed something wrong.
    #[error("{0}")]
    Argument(String),
    /// The call is wrong at this time, as on a closed object.
    #[error("{0}")]
    State(String),
    /// This device or back end can't do it.
    #[error("{0}")]
    Unsupported(String),
    /// A library, symbol or device is missing.
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Driver(DriverError),
    #[error("{message}\n{log}")]
    Compile { message: String, log: String },
    #[error("interrupted while waiting for the device; its queued work goes on")]
    Interrupted,
    #[error("timed out while waiting for the device; its queued work goes on")]
    Timeout,
    /// A kernel did something wrong, and checked mode has kept that from doing harm.
    #[error("{0}")]
    Kernel(String),
    /// The call would sleep, and is to be repeated: see [`Suspension`](crate::wait::Suspension).
    #[error("the call is suspended")]
    Suspended,
    /// The JVM has already raised an exception on this thread.
    #[error("the JVM raised an exception")]
    Pending,
}

/// A failure that a driver reported.
#[derive(Debug, Clone)]
pub struct DriverError {
    pub call: &'static str,
    pub code: i32,
    pub name: String,
    /// What happened and what to do about it. May be empty.
    pub advice: String,
    pub severity: Severity,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Ordinary,
    OutOfMemory,
    /// The same, where repeating the call with more room is no use: it can never fit, or it has happened in part.
    OutOfMemoryForGood,
    /// The context is lost; the device can be opened again.
    ContextLost,
    /// The driver refuses all further work in this process.
    ProcessLost,
}

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} failed with {} ({})", self.call, self.name, self.code)?;
        if !self.advice.is_empty() {
            write!(f, ": {}", self.advice)?;
        }
        Ok(())
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(kind))
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        ErrorKind::Driver(error).into()
    }
}

impl Error {
    pub fn argument(message: impl Into<String>) -> Self {
        ErrorKind::Argument(message.into()).into()
    }

    pub fn state(message: impl Into<String>) -> Self {
        ErrorKind::State(message.into()).into()
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        ErrorKind::Unsupported(message.into()).into()
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        ErrorKind::Unavailable(message.into()).into()
    }

    pub fn compile(message: impl Into<String>, log: impl Into<String>) -> Self {
        let (message, log) = (message.into(), log.into());
        ErrorKind::Compile { message, log }.into()
    }

    pub fn driver(call: &'static str, code: i32, name: impl Into<String>) -> Self {
        DriverError { call, code, name: name.into(), advice: String::new(), severity: Severity::Ordinary }.into()
    }

    /// Memory is short, by our own count and not a driver's.
    pub fn out_of_memory(call: &'static str, advice: String) -> Self {
        DriverError { call, code: 0, name: "OUT_OF_MEMORY".into(), advice, severity: Severity::OutOfMemory }.into()
    }

    pub fn kind(&self) -> &ErrorKind {
        &self.0
    }

    /// The driver's own report, if that is where this error came from.
    pub fn as_driver(&self) -> Option<&DriverError> {
        match self.kind() {
            ErrorKind::Driver(error) => Some(error),
            _ => None,
        }
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.as_driver()
            .is_some_and(|error| matches!(error.severity, Severity::OutOfMemory | Severity::OutOfMemoryForGood))
    }

    /// Whether the context is lost, so that none of its work will ever run again.
    pub fn is_fatal(&self) -> bool {
        self.as_driver().is_some_and(|error| matches!(error.severity, Severity::ContextLost | Severity::ProcessLost))
    }

    /// Keeps a call that has run out of memory from being repeated.
    pub fn for_good(mut self) -> Self {
        if let ErrorKind::Driver(DriverError { severity: severity @ Severity::OutOfMemory, .. }) = &mut *self.0 {
            *severity = Severity::OutOfMemoryForGood;
        }
        self
    }

    /// Replaces the advice of a driver error, for a caller that knows more about the cause.
    pub fn advise(mut self, advice: impl Into<String>) -> Self {
        if let ErrorKind::Driver(error) = &mut *self.0 {
            error.advice = advice.into();
        }
        self
    }
}
