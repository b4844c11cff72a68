//! Runs NVRTC for its diagnostics alone, and reads them.

use ferrogpu_device::Result;

use crate::limits;
use crate::nvrtc::{self, Job, Nvrtc};

/// NVRTC stops after 100 errors, which the host code of one file easily has.
pub const MANY_ERRORS: usize = 50_000;

pub struct Diagnostic {
    pub is_error: bool,
    pub file: String,
    pub message: String,
    /// The lines that follow, which tell what led to an instantiation.
    pub details: String,
}

/// Compiles until `error_limit` errors, whatever the user's options say about warnings.
pub fn of(nvrtc: &Nvrtc, job: &Job, error_limit: usize) -> Result<Vec<Diagnostic>> {
    let mut job = job.for_ptx();
    job.options.retain(|option| !matches!(nvrtc::option_name(option), "w" | "disable-warnings"));
    job.options.extend([format!("-Xcudafe=--error_limit={error_limit}"), "-Xcudafe=--brief_diagnostics".into()]);
    Ok(read(&limits::on_deep_stack(|| nvrtc.run(&job))?.log))
}

fn read(log: &str) -> Vec<Diagnostic> {
    let mut list = Vec::<Diagnostic>::new();
    for line in log.lines() {
        match (start(line), list.last_mut()) {
            (Some(diagnostic), _) => list.push(diagnostic),
            (None, Some(last)) => last.details += line,
            (None, None) => {}
        }
    }
    list
}

/// Reads `file(12): error: message`, where the severity may have a number or an adjective.
fn start(line: &str) -> Option<Diagnostic> {
    line.match_indices("): ").find_map(|(at, _)| {
        let (file, number) = line[..at].rsplit_once('(')?;
        number.parse::<u32>().ok()?;
        let (severity, message) = line[at + 3..].split_once(": ")?;
        let severity = severity.trim_start_matches("catastrophic ").split(' ').next()?;
        matches!(severity, "error" | "warning").then(|| Diagnostic {
            is_error: severity == "error",
            file: file.into(),
            message: message.into(),
            details: String::new(),
        })
    })
}

impl Diagnostic {
    pub fn is_host_function(&self) -> bool {
        self.message.contains("host functions are not allowed")
            || self.message.contains("marked as a __host__ function")
    }

    pub fn is_host_variable(&self) -> bool {
        self.message.contains("host variables are not allowed")
    }

    /// The header that could not be opened.
    pub fn missing_header(&self) -> Option<&str> {
        self.message.split_once("open source file \"")?.1.split('"').next()
    }
}
