//! One source file and its sites.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use oracle_switch::{CONSTANT, INAPPLICABLE, VARIANT_MASK, nth_mutant};

use super::catalog::{Catalog, Item, LeftOut, Mutant, Step, StepKind, TracedFunction};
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

/// What kind of code a function's sites are in.
#[derive(Clone, Default)]
pub(super) struct Host {
    /// The first release did not go into it.
    pub is_recent: bool,
    /// That of a `const fn`, or of a macro that gives an expression. The compiler could evaluate those.
    pub const_name: Option<String>,
    /// It computes a constant's value at run time.
    pub is_twin: bool,
    /// It is the value of a constant that can have no twin.
    pub is_apart: bool,
    pub is_in_macro: bool,
    /// Other crates expand that macro, where a site that does not compile could not be withdrawn.
    pub is_exported: bool,
}

/// A `const` or a `static`.
#[derive(Clone)]
pub(super) struct Constant {
    pub name: String,
    /// The type that it is associated with.
    pub owner: Option<String>,
    /// Of the name.
    pub offset: usize,
    pub is_static: bool,
    pub is_integer: bool,
    /// An index of the file's functions, and its probe.
    pub twin: Option<usize>,
    pub probe: u64,
}

/// What the other files of the crate need to know of this one.
#[derive(Default)]
pub(super) struct Facts {
    pub constants: Vec<Constant>,
    pub modules: Vec<String>,
    /// The module that each name is taken from, the name and its offset. A new name has no module.
    pub imports: Vec<(String, String, usize)>,
    /// The bytes of the tests, and of the other items that a `cfg` leaves out.
    pub uncompiled: Vec<Range<usize>>,
    /// For each rule of each macro, which arguments it only evaluates.
    pub macros: HashMap<String, Vec<Vec<bool>>>,
    /// As in [`super::site::Need::Call`].
    pub called: HashSet<(String, bool)>,
}

#[derive(Default)]
pub struct File {
    /// As the compiler will spell it, with any `..`.
    pub path: PathBuf,
    package: String,
    shown: String,
    pub(super) treatment: Treatment,
    /// Nothing in it reports that it is reached.
    pub is_untraced: bool,
    pub(super) source: Source,
    /// Once planned, each comes before those inside it and those after it.
    pub(super) sites: Vec<Site>,
    /// Those that are not rendered, since only a build of its own can hold a mutant there.
    apart: Vec<Site>,
    pub(super) functions: Vec<TracedFunction>,
    /// One for each of the functions.
    pub(super) hosts: Vec<Host>,
    pub(super) facts: Facts,
    /// It is the crate's root, and other files need items there.
    pub(super) has_appendix: bool,
    /// Each with its name, and the reason if it is known why it can have no mutant.
    pub(super) items: Vec<(Range<usize>, String, Option<&'static str>)>,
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
            _ if site.uses.is_some() => "use".to_owned(),
            _ => site.operator.map(|operator| operator.to_string()).unwrap_or_default(),
        };
        let Range { start, end } = site.range;
        let key = digest([&self.package, &self.shown, &kind, &format!("{start}..{end}")]);
        let probe = (key & !INAPPLICABLE & !CONSTANT & !VARIANT_MASK).max(VARIANT_MASK + 1);
        let probe = if self.hosts[function].is_twin { probe | CONSTANT } else { probe };
        self.sites.push(Site { probe, function, ..site });
        probe
    }

    /// Returns the function's index.
    pub(super) fn add_function(
        &mut self,
        name: String,
        start: usize,
        end: usize,
        entry: Option<Site>,
    ) -> usize {
        let index = self.functions.len();
        let probe = entry.map_or(0, |entry| self.add_site(entry, index));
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

    /// Takes sites out of the rewritten code. Returns whether there was any.
    pub(super) fn set_apart(&mut self, is_fixed: impl Fn(&Site, &Host) -> bool) -> bool {
        let (hosts, count) = (&self.hosts, self.sites.len());
        let fixed = self.sites.extract_if(.., |site| is_fixed(site, &hosts[site.function]));
        self.apart.extend(fixed.filter(|site| site.operator.is_some()));
        self.apart.sort_by_key(|site| (site.range.start, std::cmp::Reverse(site.range.end)));
        self.sites.len() < count
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    fn item(&self, (range, name, reason): &(Range<usize>, String, Option<&'static str>)) -> Item {
        let [own, apart] = [&self.sites, &self.apart].map(|all| {
            let first = all.partition_point(|site| site.range.start < range.start);
            let sites = all[first..].iter().take_while(|site| site.range.start < range.end);
            Vec::from_iter(sites.filter(|it| !it.changes.is_empty()))
        });
        let (mut live, rejected): (Vec<_>, Vec<_>) =
            own.into_iter().partition(|it| it.rejected.is_none());
        let is_apart = live.is_empty() && !apart.is_empty();
        live.extend(apart);
        let is_sample = live.iter().all(|it| it.is_sample);
        let changes = live.iter().flat_map(|it| &it.changes);
        let mutated: HashSet<_> = changes.map(|it| self.source.line(it.span.start)).collect();
        let line = self.source.line(range.start);
        let is_code =
            |text: &str| !text.is_empty() && !text.starts_with("//") && !text.starts_with("#[");
        let lines = (line..).zip(self.source.text[range.clone()].lines());
        let lines: Vec<_> = lines.filter(|it| is_code(it.1.trim())).map(|it| it.0).collect();
        let reason = match reason {
            _ if !live.is_empty() => "only some of its entries have one",
            Some(reason) => reason,
            None if !rejected.is_empty() => "the compiler rejects each",
            None => "no operator applies",
        };
        Item {
            name: name.clone(),
            file: self.shown.clone(),
            path: normalize(&self.path),
            line: lines.first().copied().unwrap_or(line),
            end_line: self.source.line(range.end),
            lines: lines.len(),
            unmutated: lines.iter().filter(|it| is_sample && !mutated.contains(it)).count(),
            reason: reason.to_owned(),
            is_apart,
        }
    }

    fn mutants(&self, is_apart: bool) -> Vec<Mutant> {
        let mut ordinals = HashMap::new();
        let mut mutants = Vec::new();
        let path = normalize(&self.path);
        for site in if is_apart { &self.apart } else { &self.sites } {
            let Some(operator) = site.operator else { continue };
            let (function, name) = (&self.functions[site.function].name, operator.to_string());
            for (index, change) in (0..).zip(&site.changes) {
                // Counted apart, so that the older mutants keep their ids.
                let tokens = format!("{}{}", site.tokens, if site.is_recent { "+" } else { "" });
                let (probe, variant) = nth_mutant(site.probe, index);
                let edit = without_layout(&change.replacement);
                let kind = digest([&self.package, &self.shown, function, &name, &tokens, &edit]);
                let ordinal = ordinals.entry(kind).and_modify(|seen| *seen += 1).or_insert(0u64);
                let span = change.span.clone();
                mutants.push(Mutant {
                    id: format!("{:010x}", digest([kind, *ordinal].map(u64::to_le_bytes)) >> 24),
                    switch: probe + variant,
                    probe,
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
                    rejected: site.rejected.clone().filter(|_| !is_apart),
                    is_recent: site.is_recent,
                    is_apart,
                });
            }
        }
        mutants
    }

    pub fn catalog(&self) -> Catalog {
        let (left_out, items) = match self.treatment {
            Treatment::Mutants => {
                (self.left_out.clone(), self.items.iter().map(|it| self.item(it)).collect())
            }
            _ => Default::default(),
        };
        // Locks hold digests of the traced functions, which must not change with a release.
        let functions = self.functions.iter().zip(&self.hosts).filter(|it| !it.1.is_recent);
        Catalog {
            mutants: self.mutants(false),
            apart: self.mutants(true),
            functions: functions.map(|it| it.0.clone()).collect(),
            steps: self.steps.clone(),
            files: [normalize(&self.path)].into(),
            left_out,
            items,
            ..Catalog::default()
        }
    }
}
