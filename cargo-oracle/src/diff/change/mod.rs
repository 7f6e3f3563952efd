//! What differs between two versions of some libraries, what can reach that, and what must be seen
//! for it to count as exercised.

pub mod conditional;
mod declarations;
pub mod fingerprint;
pub mod guidance;
pub mod inputs;
pub mod needs;
mod pairs;
mod reach;
pub mod source;
pub mod steps;
mod tokens;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use declarations::{Effects, effects, hold_the_same, moved};
use pairs::{Pair, pairs};
use reach::{Reach, defined_names};
use source::{Definition, Kind};

/// The places of the two versions in every pair.
pub const OLD: usize = 0;
pub const NEW: usize = 1;

/// The definitions that only one version has, or that have other tokens, conditions or modules.
pub fn edited(versions: [&[Definition]; 2]) -> Vec<[Option<&Definition>; 2]> {
    let both =
        pairs(versions).into_iter().map(|pair| [OLD, NEW].map(|it| Some(&versions[it][pair[it]?])));
    let is_unchanged = |both: &[Option<&Definition>; 2]| match both {
        [Some(old), Some(new)] => {
            old.is_like(new) && (&old.module, old.conditions()) == (&new.module, new.conditions())
        }
        _ => false,
    };
    both.filter(|both| !is_unchanged(both)).collect()
}

/// Whether any code has an `f32`, and the names of the types that hold each kind of float.
pub struct Floats {
    pub has_f32: bool,
    pub singles: HashSet<String>,
    pub doubles: HashSet<String>,
}

pub struct Changes {
    definitions: [Vec<Definition>; 2],
    reach: [Reach; 2],
    pairs: Vec<Pair>,
    /// The definitions of which a change matters: those of local packages, and what they may run.
    counted: [HashSet<usize>; 2],
    changed: Vec<Pair>,
    /// One for each of `changed`.
    effects: Vec<Effects>,
    /// Those that may run changed code, or read what it writes.
    affected: [HashSet<usize>; 2],
    /// For each file, the places of its definitions.
    files: HashMap<PathBuf, Vec<(usize, usize)>>,
    has_other_variables: bool,
}

impl Changes {
    /// `definitions` are those that are compiled. A change of `variables` is one to all that reads any.
    pub fn new(
        definitions: [Vec<Definition>; 2],
        local: &[&str],
        has_other_variables: bool,
    ) -> Self {
        let all = definitions.each_ref().map(Vec::as_slice);
        let (reach, pairs) = (all.map(Reach::new), pairs(all));
        let counted = [OLD, NEW].map(|version| {
            reach[version].used(
                (0..all[version].len()).filter(|&at| local.contains(&&*all[version][at].package)),
            )
        });
        let (changed, effects, affected) = Default::default();
        let mut files = HashMap::<_, Vec<_>>::new();
        for (version, at) in
            [OLD, NEW].into_iter().flat_map(|it| (0..all[it].len()).map(move |at| (it, at)))
        {
            files.entry(all[version][at].file.clone()).or_default().push((version, at));
        }
        let mut changes = Self {
            definitions,
            reach,
            pairs,
            counted,
            changed,
            effects,
            affected,
            files,
            has_other_variables,
        };
        for pair in changes.pairs.clone() {
            let (both, all) =
                (changes.both(pair), changes.definitions.each_ref().map(Vec::as_slice));
            let is_like = matches!(both, [Some(old), Some(new)] if old.is_like(new));
            if !changes.counts(pair) {
                continue;
            }
            let mut effects = if is_like { Effects::default() } else { self::effects(both, all) };
            effects.names.extend(moved(both, all));
            if !effects.names.is_empty()
                || (!is_like && both.iter().flatten().all(|it| it.kind != Kind::Import))
            {
                changes.changed.push(pair);
                changes.effects.push(effects);
            }
        }
        changes.affected = [OLD, NEW].map(|version| changes.affected_in(version));
        changes
    }

    fn affected_in(&self, version: usize) -> HashSet<usize> {
        let changed = self.changed.iter().flat_map(|&pair| self.sides(pair)).map(|(_, it)| it);
        let names = changed.flat_map(defined_names).collect();
        self.reach[version].users(self.starts(version), &names)
    }

    /// The changed definitions, and those that name what now means or holds something else.
    pub fn starts(&self, version: usize) -> Vec<usize> {
        let all = &self.definitions[version];
        let mut names: HashSet<_> =
            self.effects.iter().flat_map(|it| &it.names).map(|name| name.text.clone()).collect();
        if self.has_other_variables {
            names.extend(["env".into(), "option_env".into()]);
        }
        let changed = || self.changed.iter().filter_map(|pair| pair[version]);
        let holds_state = |it: &&Definition| {
            let can_change = |text: &str| {
                text == "mut"
                    || ["Atomic", "Mutex", "Lock", "Cell"].iter().any(|it| text.contains(it))
            };
            matches!(it.kind, Kind::Constant | Kind::Expansion) && it.texts().any(can_change)
        };
        let used = self.reach[version].used(changed()).into_iter().map(|at| &all[at]);
        names.extend(used.filter(holds_state).flat_map(defined_names));
        changed().chain(self.reach[version].naming(&names)).collect()
    }

    /// The definitions of the new version that may get to a field which a changed one uses.
    pub fn sharing_a_field(&self) -> HashSet<usize> {
        let changed = self.changed.iter().flat_map(|&pair| self.sides(pair));
        let is_field = |it: &&[tokens::Token]| it[0].text == "." && it[2].text != "(";
        let fields = changed.flat_map(|it| it.1.tokens.windows(3)).filter(is_field);
        let names: HashSet<_> = fields.map(|it| it[1].text.clone()).collect();
        // Every method names its type, and that names the field.
        let is_function = |at: &usize| self.definitions[NEW][*at].kind == Kind::Function;
        self.users(NEW, self.reach[NEW].naming(&names).filter(is_function))
    }

    /// These definitions, and all that they may run.
    pub fn used(&self, version: usize, all: impl IntoIterator<Item = usize>) -> HashSet<usize> {
        self.reach[version].used(all)
    }

    /// How far each definition that may run one of the `starts` is from them.
    pub fn distances(
        &self,
        version: usize,
        starts: &[usize],
        public: &HashSet<usize>,
    ) -> HashMap<usize, usize> {
        self.reach[version].distances(&self.definitions[version], starts, public)
    }

    fn both(&self, pair: Pair) -> [Option<&Definition>; 2] {
        [OLD, NEW].map(|version| Some(&self.definitions[version][pair[version]?]))
    }

    fn sides(&self, pair: Pair) -> impl Iterator<Item = (usize, &Definition)> {
        self.both(pair).into_iter().enumerate().filter_map(|(version, it)| Some((version, it?)))
    }

    fn counts(&self, pair: Pair) -> bool {
        [OLD, NEW].iter().any(|&it| pair[it].is_some_and(|at| self.counted[it].contains(&at)))
    }

    /// The definitions on a line.
    pub fn at(&self, version: usize, file: &Path, line: usize) -> Vec<usize> {
        let is_there = |&&(own, at): &&(usize, usize)| {
            own == version && self.definitions[own][at].lines.contains(&line)
        };
        self.files.get(file).into_iter().flatten().filter(is_there).map(|it| it.1).collect()
    }

    /// Of code that is in none of the definitions, nothing is known.
    pub fn affects(&self, definitions: &[Vec<usize>; 2]) -> bool {
        (definitions.iter().all(Vec::is_empty) && !self.changed.is_empty())
            || [OLD, NEW]
                .iter()
                .any(|&it| definitions[it].iter().any(|at| self.affected[it].contains(at)))
    }

    pub fn is_changed(&self, version: usize, definitions: &[usize]) -> bool {
        self.changed.iter().any(|pair| pair[version].is_some_and(|at| definitions.contains(&at)))
    }

    pub fn is_type(&self, version: usize, definitions: &[usize]) -> bool {
        definitions.iter().any(|&at| self.definitions[version][at].kind == Kind::Type)
    }

    pub fn floats(&self) -> Floats {
        let has_f32 = self.definitions[NEW].iter().any(|it| it.mentions("f32"));
        Floats { has_f32, singles: self.holding("f32"), doubles: self.holding("f64") }
    }

    pub fn users(
        &self,
        version: usize,
        definitions: impl IntoIterator<Item = usize>,
    ) -> HashSet<usize> {
        self.reach[version].users(definitions, &HashSet::new())
    }

    /// These definitions and those that name them, and so on, but no further than one that `is_last`.
    pub fn nearest_users(
        &self,
        mut found: Vec<usize>,
        is_last: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let all = &self.definitions[NEW];
        for next in 0.. {
            let Some(&used) = found.get(next) else { break };
            let name = all[used].name.trim_end_matches('!');
            let is_user =
                |at: &usize| !is_last(used) && !found.contains(at) && all[*at].mentions(name);
            found.extend(Vec::from_iter((0..all.len()).filter(is_user)));
        }
        found
    }

    /// The definitions that call a function or a macro with one of these names.
    pub fn callers(&self, version: usize, names: &[&str]) -> Vec<usize> {
        let all = &self.definitions[version];
        let is_call = |it: &[tokens::Token]| {
            names.contains(&&*it[0].text) && ["(", "!"].contains(&&*it[1].text)
        };
        (0..all.len()).filter(|&at| all[at].tokens.windows(2).any(is_call)).collect()
    }

    /// The names of the types that are wanted, and of those that hold one.
    fn holders(&self, is_wanted: impl Fn(usize) -> bool) -> HashSet<String> {
        let all = &self.definitions[NEW];
        let is_type = |at: &usize| matches!(all[*at].kind, Kind::Type | Kind::Alias);
        let mut pending =
            Vec::from_iter((0..all.len()).filter(is_type).filter(|&at| is_wanted(at)));
        let mut names = HashSet::new();
        while let Some(name) = pending.pop().map(|at| &all[at].name) {
            if names.insert(name.clone()) {
                pending.extend(self.reach[NEW].naming([name]).filter(is_type));
            }
        }
        names
    }

    /// The names of the types that hold that one.
    fn holding(&self, word: &str) -> HashSet<String> {
        self.holders(|at| self.definitions[NEW][at].mentions(word))
    }

    /// The names of the types that now hold something else.
    pub fn with_other_representation(&self) -> HashSet<String> {
        let is_other = |pair: &&Pair| !matches!(self.both(**pair), [Some(old), Some(new)] if hold_the_same([old, new]));
        let other: HashSet<_> =
            self.changed.iter().filter(is_other).filter_map(|it| it[NEW]).collect();
        self.holders(|at| other.contains(&at))
    }

    /// Whether changed code, or what that may run, has one of these words in it.
    pub fn may_run_any(&self, words: &[&str]) -> bool {
        [OLD, NEW].into_iter().any(|version| {
            let used =
                self.reach[version].used(self.changed.iter().filter_map(|pair| pair[version]));
            used.into_iter()
                .any(|at| self.definitions[version][at].texts().any(|it| words.contains(&it)))
        })
    }

    /// Whether a changed definition has another number of `debug_assert`s. Code may have gone into
    /// one, or come out.
    pub fn has_debug_code(&self) -> bool {
        self.changed.iter().any(|&pair| {
            let [old, new] = self.both(pair).map(|it| {
                it.map(|it| it.texts().filter(|it| it.starts_with("debug_assert")).count())
            });
            old.zip(new).is_some_and(|(old, new)| old != new)
        })
    }

    /// Whether some code has this word in it.
    pub fn mentions(&self, word: &str) -> bool {
        self.definitions.iter().flatten().any(|it| it.mentions(word))
    }
}
