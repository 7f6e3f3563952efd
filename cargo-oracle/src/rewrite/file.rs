//! One source file and its sites.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use oracle_switch::{INAPPLICABLE, VARIANT_MASK};

use super::catalog::{Catalog, LeftOut, Mutant, Step, StepKind, TracedFunction};
use super::site::Site;
use super::text::{Source, without_layout};
use crate::system::digest::digest;
use crate::system::paths::normalize;

/// What a file gets, besides reporting function entries and burning fuel.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Treatment {
    Nothing,
    #[default]
    Mutants,
    Steps,
}

#[derive(Default)]
pub struct File {
    /// As the compiler will spell it, with any `..`.
    pub path: PathBuf,
    package: String,
    shown: String,
    pub(super) treatment: Treatment,
    pub(super) source: Source,
    /// Once planned, each comes before those inside it and those after it.
    pub(super) sites: Vec<Site>,
    pub(super) functions: Vec<TracedFunction>,
    /// In how many builds each function was rejected.
    pub(super) strikes: HashMap<usize, usize>,
    steps: Vec<Step>,
    left_out: Vec<LeftOut>,
}

impl File {
    pub(super) fn new(package: &str, path: PathBuf, shown: String, text: String) -> Self {
        let (package, source) = (package.to_owned(), Source::new(text));
        Self { path, package, shown, source, ..Self::default() }
    }

    /// Returns the site's probe. It depends on the position alone, so every build of a file agrees.
    pub(super) fn add_site(&mut self, site: Site, function: usize) -> u64 {
        let kind = match self.treatment {
            // A statement may be nothing but a condition.
            Treatment::Steps => self.sites.len().to_string(),
            _ => site.operator.map(|operator| operator.to_string()).unwrap_or_default(),
        };
        let Range { start, end } = site.range;
        let key = digest([&self.package, &self.shown, &kind, &format!("{start}..{end}")]);
        let probe = (key & !INAPPLICABLE & !VARIANT_MASK).max(VARIANT_MASK + 1);
        self.sites.push(Site { probe, function, ..site });
        probe
    }

    /// Returns the function's index.
    pub(super) fn add_function(
        &mut self,
        name: String,
        start: usize,
        end: usize,
        entry: Site,
    ) -> usize {
        let index = self.functions.len();
        let probe = self.add_site(entry, index);
        self.add_step(probe, StepKind::Code, start..end + 1);
        let (line, end_line) = (self.source.line(start), self.source.line(end));
        self.functions.push(TracedFunction {
            probe,
            name,
            file: self.shown.clone(),
            line,
            end_line,
        });
        index
    }

    /// `probe` reports for all of `span`. If its site is withdrawn, it is never seen to be reached.
    pub(super) fn add_step(&mut self, probe: u64, kind: StepKind, span: Range<usize>) {
        if self.treatment == Treatment::Steps {
            self.steps.push(Step { probe, kind, path: normalize(&self.path), span });
        }
    }

    pub(super) fn leave_out(&mut self, line: usize, reason: String) {
        self.left_out.push(LeftOut { file: self.shown.clone(), line, reason });
    }

    pub fn catalog(&self) -> Catalog {
        let mut ordinals = HashMap::new();
        let mut mutants = Vec::new();
        let path = normalize(&self.path);
        for site in &self.sites {
            let Some(operator) = site.operator else { continue };
            let (function, name) = (&self.functions[site.function].name, operator.to_string());
            for (variant, change) in (1..).zip(&site.changes) {
                let tokens = site.tokens.to_string();
                let edit = without_layout(&change.replacement);
                let kind = digest([&self.package, &self.shown, function, &name, &tokens, &edit]);
                let ordinal = ordinals.entry(kind).and_modify(|seen| *seen += 1).or_insert(0u64);
                let span = change.span.clone();
                mutants.push(Mutant {
                    id: format!("{:010x}", digest([kind, *ordinal].map(u64::to_le_bytes)) >> 24),
                    switch: site.probe + variant,
                    probe: site.probe,
                    operator,
                    package: self.package.clone(),
                    file: self.shown.clone(),
                    path: path.clone(),
                    function: function.clone(),
                    line: self.source.line(span.start),
                    column: self.source.column(span.start),
                    end_line: self.source.line(span.end),
                    original: self.source.text[span.clone()].to_owned(),
                    span,
                    replacement: change.set_apart(&self.source),
                    rejected: site.rejected.clone(),
                });
            }
        }
        let left_out =
            if self.treatment == Treatment::Mutants { self.left_out.clone() } else { Vec::new() };
        Catalog {
            mutants,
            functions: self.functions.clone(),
            steps: self.steps.clone(),
            files: [path].into(),
            left_out,
            keeps_state: has_changing_static(&self.source.text),
            compiled: Vec::new(),
        }
    }
}

/// By the text, so as to see into `thread_local!` and its like. A false alarm costs only time.
fn has_changing_static(source: &str) -> bool {
    const CHANGING: [&str; 7] = ["mut ", "Mutex", "Lock", "Cell", "Atomic", "Lazy", "Once"];
    let is_item = |at: &usize| {
        !source[..*at].ends_with(|c: char| c == '\'' || c == '_' || c.is_alphanumeric())
    };
    source.match_indices("static ").map(|(at, _)| at).filter(is_item).any(|at| {
        let declared = source[at..].split(['=', ';']).next().unwrap_or_default();
        // A type of the crate's own may hold any of them.
        let is_named = declared
            .split_once(':')
            .is_some_and(|(_, ty)| ty.trim_start().starts_with(char::is_uppercase));
        is_named || CHANGING.iter().any(|word| declared.contains(word))
    })
}
