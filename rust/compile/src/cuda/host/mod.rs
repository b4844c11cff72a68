//! Compiles the device code of a file that also has host code, as `nvcc -ptx` did.
//!
//! NVRTC is the judge of what is host code, in a few runs that end in its front end:
//!
//! 1. `preprocessing` finds the `#if` branches that are taken and the headers that can't be read.
//! 2. `outline` cuts the text into declarations, and a run that allows no host code classifies them.
//! 3. The host's are cut, as `plan` describes, and the rest is compiled. While that fails in
//!    declarations that are not the device's, those are cut too.
//! 4. `conditions` and `plan::stand_ins` refuse the result if what was left out may have changed the kernel.
//!
//! Cuts keep line ends, so the last run's errors and line information are those of the user's text.

mod conditions;
mod diagnostics;
mod known_headers;
mod launches;
mod missing_headers;
mod outline;
mod plan;
mod preprocessing;
mod report;
pub(super) mod text;

use std::collections::BTreeSet;

use ferrogpu_device::Result;

pub use self::conditions::may_be_open as may_have_open_conditions;
use self::diagnostics::{Diagnostic, MANY_ERRORS};
use self::plan::Plan;
pub(super) use self::preprocessing::Macros;
use self::preprocessing::Preprocessing;
use self::text::{Edit, File};
use super::nvcc::extensions;
use super::nvcc::macros::Words;
use super::{Compiled, headers, supplements};
use crate::nvrtc::{COMPILATION_FAILED, Job, Nvrtc};

/// Each round cuts the declarations that need those of the round before. Real files take two or three.
const MOST_ROUNDS: usize = 40;

/// A file, and the index of a directive, a stretch or a declaration in it.
type Place = (usize, usize);

/// The main text, then the user's headers.
struct Files<'a> {
    list: Vec<File<'a>>,
    words: Words,
}

impl<'a> Files<'a> {
    fn of(job: &'a Job) -> Self {
        let own = job.headers.iter().filter(|header| !headers::is_supplied(header));
        let list = own.map(|(name, text)| File::new(name, text));
        Self { list: [File::new(&job.name, &job.text)].into_iter().chain(list).collect(), words: Words::of(job) }
    }

    fn has_stretch(&self, (file, stretch): Place) -> bool {
        self.list.get(file).is_some_and(|file| stretch < file.stretches.len())
    }

    /// `job` with other texts for these files. What is left of host functions must count as the device's.
    fn job(&self, job: &Job, text: impl Fn(usize, &File) -> String) -> Job {
        let mut job = self.strict_job(job, text);
        headers::prepend(&mut job, "prototypes.h", "#undef __host__\n#define __host__\n".into());
        if !job.has_option(&["default-device", "device-as-default-execution-space"]) {
            job.options.push("-default-device".into());
        }
        job
    }

    /// The same, where host code is an error.
    fn strict_job(&self, job: &Job, text: impl Fn(usize, &File) -> String) -> Job {
        let mut job = job.clone();
        let own = job.headers.iter_mut().filter(|header| !headers::is_supplied(header)).map(|header| &mut header.1);
        for ((index, file), slot) in self.list.iter().enumerate().zip([&mut job.text].into_iter().chain(own)) {
            *slot = text(index, file);
        }
        job
    }
}

/// What runs the final job.
pub type Compile<'a> = &'a dyn Fn(&Job) -> Result<Compiled>;

/// Gives `None` where the first error stands, as it does for source with no device code.
pub fn compile_device_code(nvrtc: &Nvrtc, mut job: Job, compile: Compile) -> Result<Option<Compiled>> {
    supplements::add_library(&mut job, nvrtc);
    supplements::add_dialect(&mut job, nvrtc);
    loop {
        let files = Files::of(&job);
        let preprocessing = Preprocessing::of(nvrtc, &job, &files)?;
        let macros = Macros::of(&preprocessing, &files, &job);
        let plan = Plan::new(&files, &preprocessing, &macros);
        if preprocessing.finished && !plan.has_device_code() {
            return Ok(None);
        }
        let mut attempt = Attempt { nvrtc, job: &job, files: &files, preprocessing: &preprocessing, plan };
        match attempt.run(compile)? {
            Outcome::Done(compiled) => return Ok(Some(*compiled)),
            Outcome::Supplemented(next) => job = next,
            Outcome::NoBetter => return Ok(None),
        }
    }
}

enum Outcome {
    Done(Box<Compiled>),
    /// The job has gained a header, which may change every answer so far.
    Supplemented(Job),
    NoBetter,
}

struct Attempt<'a> {
    nvrtc: &'a Nvrtc,
    job: &'a Job,
    files: &'a Files<'a>,
    preprocessing: &'a Preprocessing,
    plan: Plan<'a>,
}

impl Attempt<'_> {
    fn run(&mut self, compile: Compile) -> Result<Outcome> {
        if !self.preprocessing.finished {
            // This shows the error at the user's line. Nothing has been checked, so it must not succeed.
            let compiled = compile(&self.cut_job(None))?;
            return Ok(if compiled.output.code == 0 { Outcome::NoBetter } else { self.done(compiled) });
        }
        let errors = self.errors(self.files.strict_job(self.job, |index, file| {
            file.edited(self.edits(index, None, [self.plan.labels(index), self.plan.empty_bodies(index)]))
        }))?;
        if let Some(job) = self.supplemented(&String::from_iter(errors.iter().flat_map(|it| [&*it.message, "\n"]))) {
            return Ok(Outcome::Supplemented(job));
        }
        self.plan.classify(&errors);

        let (mut instances, mut notes) = (self.instances()?, String::new());
        let mut rounds = 0..MOST_ROUNDS;
        let mut compiled = loop {
            let mut job = self.cut_job(None);
            job.expressions.extend(instances.iter().cloned());
            let compiled = compile(&job)?;
            if compiled.output.code != COMPILATION_FAILED || rounds.next().is_none() {
                break compiled;
            }
            if let Some(job) = self.supplemented(&compiled.output.log) {
                return Ok(Outcome::Supplemented(job));
            }
            // Only now is the error known not to be in host code.
            let mut job = self.job.clone();
            if extensions::cure(&mut job, self.nvrtc, &compiled.output.log) {
                return Ok(Outcome::Supplemented(job));
            }
            let errors = self.errors(self.labelled_job(&instances))?;
            let unnameable = errors.iter().filter_map(|error| Some((instances.take(&error.file)?, &error.message)));
            let warnings = String::from_iter(unnameable.map(|(name, why)| launches::warning(&name, why)));
            notes += &warnings;
            if !self.plan.give_way(&errors) && warnings.is_empty() {
                break compiled;
            }
        };
        compiled.output.lowered.truncate(self.job.expressions.len());

        if let Some((directive, why)) = missing_headers::needed(self.files, self.preprocessing, &self.plan) {
            // With the directive back in place, the compiler reports it at the user's line.
            let mut compiled = compile(&self.cut_job(Some(directive)))?;
            let name = &self.preprocessing.skipped[&directive].name;
            compiled.output.log += &format!("note: {name} can't be left out as a host header, since {why}\n");
            return Ok(Outcome::Done(Box::new(compiled)));
        }
        let host_calls = report::host_calls(&self.plan, &compiled.output);
        let wanted = Vec::from_iter(self.job.expressions.iter().chain(&instances).cloned());
        let doubt = conditions::check(self.job, self.files, self.preprocessing, &self.plan)
            .or_else(|| self.plan.replaced(&wanted))
            .unwrap_or_default();
        if !host_calls.is_empty() || (compiled.output.code == 0 && !doubt.is_empty()) {
            compiled = Compiled::failure(host_calls);
        }
        compiled.output.log += &doubt;
        compiled.output.log += &notes;
        Ok(self.done(compiled))
    }

    fn done(&self, mut compiled: Compiled) -> Outcome {
        compiled.output.log += &report::notes(self.preprocessing, &self.plan, &compiled.output.log);
        Outcome::Done(Box::new(compiled))
    }

    /// `more`, and the edits that blank each skipped `#include` but `restored`.
    fn edits(&self, file: usize, restored: Option<Place>, more: impl IntoIterator<Item = Vec<Edit>>) -> Vec<Edit> {
        let skipped = self.preprocessing.skipped.range((file, 0)..(file + 1, 0)).map(|entry| *entry.0);
        let spans =
            skipped.filter(|&place| Some(place) != restored).map(|place| self.files.list[file].directive_span(place.1));
        spans.map(|span| Edit::new(span, "")).chain(more.into_iter().flatten()).collect()
    }

    fn cuts(&self, index: usize, file: &File) -> Vec<Edit> {
        let macros = (0..file.directives.len()).filter(|&directive| file.keyword(directive) == "define");
        let launchers =
            macros.flat_map(|directive| launches::launchers_in_macro(file, directive, &self.plan.device_words));
        launchers.chain(self.plan.edits(index)).collect()
    }

    fn cut_job(&self, restored: Option<Place>) -> Job {
        let mut job =
            self.files.job(self.job, |index, file| file.edited(self.edits(index, restored, [self.cuts(index, file)])));
        if !self.plan.verdicts.is_empty() {
            // What only host code used is now "never referenced", and a friend's prototype looks like a slip.
            headers::prepend(&mut job, "unused.h", "#pragma nv_diag_suppress 177, 1301\n".into());
        }
        job
    }

    /// The cut job, where an error's file name is that of a declaration or of an instance.
    fn labelled_job(&self, instances: &BTreeSet<String>) -> Job {
        let mut job = self.files.job(self.job, |index, file| {
            file.edited(self.edits(index, None, [self.plan.labels(index), self.cuts(index, file)]))
        });
        for (index, instance) in instances.iter().enumerate() {
            job.text += &format!("\n#line 1 {instance:?}\ntypedef decltype({instance}) ferrogpu_instance_{index};\n");
        }
        job.expressions.extend(instances.iter().cloned());
        job
    }

    fn errors(&self, job: Job) -> Result<Vec<Diagnostic>> {
        let mut list = diagnostics::of(self.nvrtc, &job, MANY_ERRORS)?;
        list.retain(|diagnostic| diagnostic.is_error);
        Ok(list)
    }

    /// The job with a header that cures an error of this log, if there is such a header.
    fn supplemented(&self, log: &str) -> Option<Job> {
        let mut job = self.job.clone();
        supplements::add(&mut job, self.nvrtc, log).then_some(job)
    }

    /// The instances of kernel templates that host code launches.
    fn instances(&self) -> Result<BTreeSet<String>> {
        let templates = self.plan.kernel_templates();
        if !self.plan.has_host_code || templates.is_empty() {
            return Ok(BTreeSet::new());
        }
        let mut job = self.files.job(self.job, |index, file| {
            let outline = &self.plan.outlines[index];
            let edits = [
                self.plan.labels(index),
                self.plan.open_parameters(index),
                launches::as_calls(file),
                launches::as_addresses(outline, &templates),
                launches::failing_bodies(outline, &self.plan.kernel_words),
            ];
            file.edited(self.edits(index, None, edits))
        });
        job.expressions.clear();
        headers::prepend(&mut job, "launches.h", launches::HEADER.into());
        launches::instances(self.nvrtc, &job)
    }
}
