//! What a suite consists of, by name. Its code is in the [`Definition`], reached by key.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::definition::{Definition, Subject};
use super::site::Site;
use super::{Allow, Suite};
use crate::foreign::c::CFunction;
use crate::foreign::{Foreign, Language};
use crate::generate::argument::Argument;
use crate::stateful::interface::Interface;
use crate::store::Owner;
use crate::vecs::CollectVec;

pub(crate) const DEFAULT_CASES: u64 = 10_000;

/// The name of the check that compares outputs.
pub(crate) const DIFFERENTIAL: &str = "differential";

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub(crate) id: String,
    /// The package root.
    pub(crate) root: PathBuf,
    /// The source file, as a panic's location names it.
    pub(crate) file: &'static str,
    pub(crate) line: u32,
    pub(crate) source: &'static str,
    /// The command that runs this suite's test.
    pub(crate) command: String,
    /// Its test is meant to fail.
    pub(crate) should_panic: bool,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) implementations: Vec<Side>,
    /// Those of the implementations that are in other languages.
    pub(crate) foreign: Vec<Foreign>,
    pub(crate) mutants: Vec<Side>,
    pub(crate) items: Vec<Item>,
    pub(crate) specs: Vec<Spec>,
    /// A plain `#[invariant]`: its function is the one implementation, and its result the output.
    pub(crate) property: Option<Property>,
    /// The trait, if inputs are sequences of calls.
    pub(crate) interface: Option<Arc<Interface>>,
    pub options: Options,
    /// The options that were given a negative or huge value.
    pub(crate) out_of_range: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Property {
    /// It returns nothing, so its own panics are how it fails.
    pub asserts: bool,
}

/// An implementation or a mutant.
#[derive(Clone, Debug)]
pub(crate) struct Side {
    pub key: usize,
    pub name: String,
    pub caught_by: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub key: usize,
    pub role: Role,
    pub name: String,
    /// For a waiver.
    pub reason: String,
}

/// One reading of the requirement. It accepts an output if all its invariants hold.
#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub name: String,
    /// Places in the outline's items.
    pub items: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Assumption,
    Invariant,
    Relation,
    Example,
    InputWaiver,
    OutputWaiver,
}

impl Role {
    pub(crate) fn is_check(self) -> bool {
        matches!(self, Role::Invariant | Role::Relation | Role::Example)
    }

    pub(crate) fn is_waiver(self) -> bool {
        matches!(self, Role::InputWaiver | Role::OutputWaiver)
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Role::Assumption => "assumption",
            Role::Invariant => "invariant",
            Role::Relation => "relation",
            Role::Example => "example",
            Role::InputWaiver | Role::OutputWaiver => "waiver",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub cases: u64,
    pub seed: u64,
    pub threads: Option<u64>,
    pub timeout: Duration,
    pub tolerance: Option<f64>,
    pub panics_agree: bool,
    pub allow: Vec<Allow>,
    pub data: Option<String>,
    pub isolate: bool,
}

impl Outline {
    pub fn new(site: &Site) -> Outline {
        site.manifest_dir.inspect(|package| crate::hidden_fields::look_in(package));
        Outline {
            id: site.id(),
            root: site.root(),
            file: site.file,
            line: site.line,
            source: site.source,
            command: site.command(),
            should_panic: site.should_panic,
            options: Options {
                cases: DEFAULT_CASES,
                timeout: Duration::from_secs(10),
                ..Options::default()
            },
            ..Outline::default()
        }
    }

    pub fn argument(&mut self, argument: Argument) {
        self.arguments.push(argument);
    }

    pub fn implementation(&mut self, key: usize, name: &str) {
        self.implementations.push(Side { key, name: name.to_owned(), caught_by: Vec::new() });
    }

    #[inline]
    pub fn foreign(
        &mut self,
        key: usize,
        language: Language,
        text: &str,
        mutable: &'static [usize],
    ) {
        self.implementation(key, text);
        self.foreign.push(Foreign::new(key, language, text, mutable));
    }

    #[inline]
    pub fn c(&mut self, key: usize, function: CFunction) {
        self.implementation(key, &function.text);
        self.foreign.push(Foreign::in_c(key, function));
    }

    pub fn mutant(&mut self, key: usize, name: &str, caught_by: &[&str]) {
        let caught_by = caught_by.iter().map(|&check| check.to_owned()).collect_vec();
        self.mutants.push(Side { key, name: name.to_owned(), caught_by });
    }

    pub fn item(&mut self, key: usize, role: Role, name: &str, reason: &str) {
        self.items.push(Item { key, role, name: name.to_owned(), reason: reason.to_owned() });
    }

    /// Puts the invariant that was added last in a spec.
    pub fn spec(&mut self, name: &str) {
        let item = self.items.len() - 1;
        match self.specs.iter_mut().find(|spec| spec.name == name) {
            Some(spec) => spec.items.push(item),
            None => self.specs.push(Spec { name: name.to_owned(), items: vec![item] }),
        }
    }

    /// The value of an option that takes a whole number, from any type of integer.
    pub fn whole(&mut self, option: &'static str, value: impl TryInto<u64>) -> u64 {
        value.try_into().unwrap_or_else(|_| {
            self.out_of_range.push(option);
            1
        })
    }

    pub fn property(&mut self, name: &str, asserts: bool) {
        self.item(0, Role::Invariant, name, "");
        self.property = Some(Property { asserts });
    }

    pub fn finish<D: Definition>(self, definition: D) -> Suite {
        let subject: Arc<dyn Subject> = Arc::new(definition);
        Suite { outline: self, subject }
    }

    pub(crate) fn owner(&self) -> Owner<'_> {
        Owner { id: &self.id, root: &self.root, arguments: &self.arguments }
    }

    /// Whether the suite compares implementations.
    pub(crate) fn compares(&self) -> bool {
        self.implementations.len() > 1
    }

    #[inline(always)]
    pub(crate) fn compares_specs(&self) -> bool {
        self.specs.len() > 1
    }

    pub(crate) fn spec_of(&self, item: usize) -> Option<&Spec> {
        self.specs.iter().find(|spec| spec.items.contains(&item))
    }

    pub(crate) fn allows(&self, sign: Allow) -> bool {
        self.options.allow.contains(&sign)
    }

    /// The items with one role, and their places in `items`.
    pub(crate) fn with_role(&self, role: Role) -> impl Iterator<Item = (usize, &Item)> {
        self.items.iter().enumerate().filter(move |(_, item)| item.role == role)
    }

    /// The name and kind of everything that can catch a mutant.
    pub(crate) fn checks(&self) -> Vec<(&str, &'static str)> {
        let differential = self.compares().then_some((DIFFERENTIAL, DIFFERENTIAL));
        let items = self.items.iter().filter(|item| item.role.is_check());
        differential
            .into_iter()
            .chain(items.map(|item| (&*item.name, item.role.noun())))
            .collect_vec()
    }
}
