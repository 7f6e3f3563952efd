//! One C function of a run: its program, which is built when it is first needed, and its idle workers.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use super::build::{Build, Program};
use super::compiler::Sanitizers;
use super::crash::{self, Lines};
use super::function::CFunction;
use super::worker::Worker;
use crate::call::Remote;
use crate::foreign::incidents::Loss;
use crate::sync::locked;
use crate::sys::coverage;

pub(super) struct Side {
    pub key: usize,
    pub function: Arc<CFunction>,
    root: PathBuf,
    memory: Option<u64>,
    closed: Arc<AtomicBool>,
    program: OnceLock<Result<Program, Loss>>,
    /// What is not checked, until the report is told.
    pub gaps: Mutex<Vec<String>>,
    pub idle: Mutex<Vec<Worker>>,
    lines: Mutex<Lines>,
}

impl Side {
    #[inline]
    pub fn new(
        key: usize,
        function: Arc<CFunction>,
        root: PathBuf,
        memory: Option<u64>,
        closed: Arc<AtomicBool>,
    ) -> Side {
        let (program, gaps, idle, lines) = Default::default();
        Side { key, function, root, memory, closed, program, gaps, idle, lines }
    }

    #[inline]
    pub fn program(&self) -> Result<&Program, Loss> {
        self.program.get_or_init(|| self.build()).as_ref().map_err(Loss::clone)
    }

    /// One whose global variables are as at the start.
    #[inline]
    pub fn worker(&self) -> Result<Worker, Loss> {
        let (program, idle) = (self.program()?, locked(&self.idle).pop());
        let mut worker = idle.map_or_else(|| self.start(program), Ok)?;
        worker.starts_afresh = true;
        Ok(worker)
    }

    #[inline]
    pub fn crash(&self, record: &str) -> Remote {
        let program = self.program().map(|program| &*program.path).unwrap_or(&self.root);
        crash::read(record, &self.function, &mut locked(&self.lines), program, &self.root)
    }

    #[inline]
    fn start(&self, program: &Program) -> Result<Worker, Loss> {
        Worker::start(program, &self.root, self.memory, self.closed.clone())
    }

    /// With the best sanitizers that it builds and starts with.
    #[inline]
    fn build(&self) -> Result<Program, Loss> {
        let build = Build::new(&self.function, &self.root, coverage::is_instrumented())?;
        let (mut choices, mut why) = (Sanitizers::BEST_FIRST.into_iter(), String::new());
        loop {
            let sanitizers = choices.next().unwrap_or(Sanitizers::Neither);
            let is_last = sanitizers == Sanitizers::Neither;
            match build.program(sanitizers).map(|program| (self.start(&program), program)) {
                Ok((Ok(worker), program)) => {
                    locked(&self.idle).push(worker);
                    *locked(&self.gaps) = self.gaps(&build, &program, &why);
                    return Ok(program);
                }
                Ok((Err(_), _)) if !is_last => {
                    why = "can't start here, as under a limit on memory".into()
                }
                Err(_) if !is_last && !build.c.has(sanitizers) => {
                    why = format!("is not installed for `{}`", build.c.name())
                }
                Ok((Err(loss), _)) | Err(loss) => return Err(loss),
            }
        }
    }

    #[inline]
    fn gaps(&self, build: &Build, program: &Program, why: &str) -> Vec<String> {
        let memory = "memory errors, such as a read past the end";
        let mut gaps = Vec::from_iter(match program.sanitizers {
            Sanitizers::Both => None,
            Sanitizers::Undefined => {
                Some(format!("was not checked for {memory}, since AddressSanitizer {why}"))
            }
            Sanitizers::Neither => Some(format!(
                "was not checked for {memory}, or for undefined behaviour, since each sanitizer {why}"
            )),
        });
        for flag in build.given_flags(&build.c) {
            let Some(checks) = flag.strip_prefix("-fno-sanitize=") else { continue };
            let checks = match checks {
                "all" => format!("{memory}, or for undefined behaviour"),
                "address" => memory.into(),
                "undefined" => "undefined behaviour".into(),
                other => format!("`{other}`"),
            };
            gaps.push(format!("was not checked for {checks}, because of `{flag}`"));
        }
        let libraries =
            self.function.libraries.iter().filter(|it| !["m", "pthread", "dl"].contains(&&***it));
        gaps.extend(libraries.map(|library| {
            format!("was not checked for memory errors or undefined behaviour inside the library `{library}`; for that, put its sources in `c_sources`")
        }));
        if program.sources.is_empty() && self.function.libraries.is_empty() {
            gaps.push(
                "was not checked for memory errors or undefined behaviour inside the C library"
                    .into(),
            );
        }
        if coverage::is_instrumented() && !program.has_coverage {
            gaps.push(format!(
                "did not guide the search, since `{}` can't instrument it",
                build.c.name()
            ));
        }
        gaps.iter().map(|gap| format!("`{}` {gap}", self.function.text)).collect()
    }
}
