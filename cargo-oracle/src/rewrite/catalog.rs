//! What a mutated build holds.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::source::cfg::CfgOptions;

/// Each list is sorted by file and position.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    pub mutants: Vec<Mutant>,
    /// Those that no switch can reach, so that each needs a build of its own.
    pub apart: Vec<Mutant>,
    pub functions: Vec<TracedFunction>,
    pub steps: Vec<Step>,
    pub left_out: Vec<LeftOut>,
    pub items: Vec<Item>,
    /// The files of the code under test, which those of test modules are not.
    pub files: BTreeSet<PathBuf>,
    pub state: State,
    #[serde(skip)]
    pub compiled: Vec<Compiled>,
}

/// Where the code uses a static that can change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// Their probes. They are all of a crate's if some use is in no function that a trace would show.
    pub functions: BTreeSet<u64>,
    /// A static is public, so any crate may use it.
    pub is_everywhere: bool,
}

/// One run of the compiler on a crate that comes from a path.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub package: String,
    /// Those that were set, and one of ours that names the target.
    pub options: CfgOptions,
}

impl Compiled {
    /// `None` unless it is a library or a binary.
    pub fn option_of(target: &cargo_metadata::Target) -> Option<String> {
        let is_other = target.is_test()
            || target.is_example()
            || target.is_bench()
            || target.is_custom_build();
        (!is_other)
            .then(|| format!("{}=\"{}\"", if target.is_bin() { "bin" } else { "lib" }, target.name))
    }

    /// The kind and name, if it is such an option.
    pub fn target_of(option: &str) -> Option<(&str, &str)> {
        option
            .strip_suffix('"')?
            .split_once("=\"")
            .filter(|(kind, _)| ["lib", "bin"].contains(kind))
    }
}

/// Switched on, it behaves as the source would with `span` replaced by `replacement`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mutant {
    /// Survives edits elsewhere, since it does not depend on the position.
    pub id: String,
    /// For `oracle_switch::Mode::Mutant`.
    pub switch: u64,
    /// What a trace reports when the site is reached. The mutants of one site share it.
    pub probe: u64,
    pub operator: Operator,
    pub package: String,
    /// Relative to the workspace root, or `name-version/src/…` for a dependency.
    pub file: String,
    pub path: PathBuf,
    /// Such as `Board::height`.
    pub function: String,
    /// Lines and columns count from 1, and columns count characters.
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    /// Bytes of the original file.
    pub span: Range<usize>,
    pub original: String,
    pub replacement: String,
    /// The compiler's message, if the mutant was withdrawn from the build.
    pub rejected: Option<String>,
    /// The first release did not make it, so a lock of that time knows nothing of it.
    pub is_recent: bool,
    pub is_apart: bool,
}

/// A function that reports its probe on entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TracedFunction {
    pub probe: u64,
    pub name: String,
    pub file: String,
    pub line: usize,
    pub end_line: usize,
}

/// A statement, a branch or a condition that reports its probe when it is reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub probe: u64,
    pub kind: StepKind,
    pub path: PathBuf,
    /// Bytes of the original file.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StepKind {
    /// A function, a statement or a branch.
    Code,
    /// One of the two ways in which the condition or pattern in `span` can go.
    Outcome,
    /// The operands of the `<`, `<=`, `>` or `>=` in `span` are equal.
    Tie,
}

/// A function, a constant or a macro that is in scope.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    pub file: String,
    pub path: PathBuf,
    pub line: usize,
    pub end_line: usize,
    /// Without comments and blank ones.
    pub lines: usize,
    /// All of them if it has no mutant. Of a long table, those without one.
    pub unmutated: usize,
    pub reason: String,
    /// Each of its mutants needs a build of its own.
    pub is_apart: bool,
}

/// How the reason starts for a file that is left out whole.
pub const UNPARSABLE: &str = "this file and its modules cannot be parsed";

/// Code that is in scope, but has no mutants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LeftOut {
    pub file: String,
    pub line: usize,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operator {
    Comparison,
    Logic,
    Condition,
    Arithmetic,
    Bitwise,
    Unary,
    Assignment,
    Literal,
    RangeEnd,
    DeleteStatement,
    LoopControl,
    MethodSwap,
    DefaultReturn,
    Text,
    Table,
    Constant,
    MatchArm,
    Pattern,
    LetCondition,
    ErrorPath,
    EarlyExit,
    Variant,
    Adapter,
    ArgumentSwap,
}

impl Operator {
    /// The first release lacked it.
    pub fn is_recent(self) -> bool {
        self > Self::DefaultReturn
    }
}

/// As it is serialised. The ids of mutants rest on these names.
impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Catalog {
    pub fn all_mutants(&self) -> impl Iterator<Item = &Mutant> + Clone {
        self.mutants.iter().chain(&self.apart)
    }

    pub fn has_mutants(&self) -> bool {
        self.all_mutants().next().is_some()
    }

    /// Joins the catalogs of several compilations. A file is in each one that compiled it.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.mutants.extend(part.mutants);
            all.apart.extend(part.apart);
            all.functions.extend(part.functions);
            all.steps.extend(part.steps);
            all.files.extend(part.files);
            all.left_out.extend(part.left_out);
            all.items.extend(part.items);
            all.state.functions.extend(part.state.functions);
            all.state.is_everywhere |= part.state.is_everywhere;
        }
        // Of two copies the withdrawn one is kept, since some test binary lacks that mutant.
        all.mutants.sort_by(|a, b| a.rank().cmp(&b.rank()));
        all.mutants.dedup_by_key(|mutant| mutant.switch);
        all.apart.sort_by(|a, b| a.rank().cmp(&b.rank()));
        all.apart.dedup_by_key(|mutant| mutant.switch);
        let apart: BTreeSet<_> = all.apart.iter().map(|mutant| mutant.switch).collect();
        all.mutants.retain(|mutant| !apart.contains(&mutant.switch));
        all.functions.sort_by(|a, b| (&a.file, a.line, a.probe).cmp(&(&b.file, b.line, b.probe)));
        all.functions.dedup_by_key(|function| function.probe);
        all.steps.sort_by(|a, b| a.rank().cmp(&b.rank()));
        all.steps.dedup_by_key(|step| step.probe);
        all.left_out.sort();
        all.left_out.dedup();
        all.items.sort_by_cached_key(|it| {
            (it.file.clone(), it.line, it.name.clone(), !it.is_apart, it.unmutated)
        });
        all.items.dedup_by_key(|it| (it.file.clone(), it.line, it.name.clone()));
        all
    }
}

impl Step {
    /// A step comes before those inside it.
    fn rank(&self) -> impl Ord {
        (&self.path, self.span.start, std::cmp::Reverse(self.span.end))
    }
}

impl Mutant {
    fn rank(&self) -> impl Ord {
        let Range { start, end } = self.span;
        (&self.file, start, end, self.operator, self.switch, self.rejected.is_none())
    }
}
