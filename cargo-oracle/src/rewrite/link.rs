//! Settles what one file cannot: which constants can be switched, and what the crate's macros do.
//!
//! The walk adds every site that may turn out to be possible, and this takes away the others.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::File;
use super::catalog::Operator;
use super::file::{Constant, Treatment};
use super::mentions::{Fixed, is_integer, mentions};
use super::site::{Edit, Fragment, Need, Site, Use, form};
use super::text::METAVARIABLE;

/// The type in the crate's root that holds the twins of its constants.
pub(super) const TWINS: &str = "__OracleTwins";

pub(super) fn link(files: &mut [File], fixed: &Fixed) {
    settle_macros(files);
    files.iter_mut().for_each(|file| leave_to_the_compiler(file, fixed));
    settle_constants(files, &fixed.constants);
    let uses_root = |site: &Site, file: &File| {
        let host = &file.hosts[site.function];
        host.is_in_macro || host.is_twin
    };
    let is_needed = files.iter().any(|file| file.sites.iter().any(|site| uses_root(site, file)));
    files.iter_mut().take(1).for_each(|root| root.has_appendix = is_needed);
}

fn settle_macros(files: &mut [File]) {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (name, rules) in files.iter().flat_map(|file| &file.facts.macros) {
        by_name.entry(name.clone()).or_default().extend(rules.clone());
    }
    let called: HashSet<_> = files.iter().flat_map(|file| file.facts.called.clone()).collect();
    let is_met = |need: &Need| match need {
        Need::Call { name, as_code } => called.contains(&(name.clone(), *as_code)),
        Need::Expression { name, place } => {
            by_name.get(name).is_some_and(|rules: &Vec<Vec<bool>>| {
                rules.iter().all(|rule| rule.get(*place).or(rule.last()).is_none_or(|&it| it))
            })
        }
    };
    files.iter_mut().for_each(|file| file.sites.retain(|site| site.needs.iter().all(is_met)));
}

/// The crate's constants by name, each with the index of its file.
struct Constants {
    by_name: HashMap<String, Vec<(usize, Constant)>>,
    modules: HashSet<String>,
}

impl Constants {
    fn meant(&self, qualifier: Option<&str>, name: &str) -> Vec<&(usize, Constant)> {
        let is_meant = |it: &&(usize, Constant)| match (&it.1.owner, qualifier) {
            (None, qualifier) => qualifier.is_none_or(|it| self.modules.contains(it)),
            (Some(owner), Some(qualifier)) => [owner, "Self", ""].contains(&qualifier),
            (Some(_), None) => false,
        };
        self.by_name.get(name).into_iter().flatten().filter(is_meant).collect()
    }

    fn used(&self, used: &Use) -> Vec<&(usize, Constant)> {
        self.meant(used.qualifier.as_deref(), &used.name)
    }
}

fn settle_constants(files: &mut [File], named_outside: &BTreeSet<String>) {
    let mut constants = Constants {
        by_name: HashMap::new(),
        modules: ["crate", "self", "super"].map(String::from).into(),
    };
    for (index, file) in files.iter().enumerate() {
        constants.modules.extend(file.facts.modules.iter().cloned());
        for constant in &file.facts.constants {
            constants
                .by_name
                .entry(constant.name.clone())
                .or_default()
                .push((index, constant.clone()));
        }
    }
    let all = || constants.by_name.values().flatten();
    let key = |(file, constant): &(usize, Constant)| (*file, constant.offset);
    let is_fixed =
        |it: &&(usize, Constant)| named_outside.contains(&it.1.name) || files[it.0].is_untraced;
    let mut fixed: HashSet<_> = all().filter(is_fixed).map(key).collect();

    // A mutant in a definition is honest only if every mention of the name follows the switch.
    let mut users = HashMap::<_, Vec<_>>::new();
    for (index, file) in files.iter().enumerate() {
        let mut follows: HashSet<_> = file.facts.constants.iter().map(|it| it.offset).collect();
        for (module, name, offset) in &file.facts.imports {
            follows.insert(*offset);
            if !constants.modules.contains(module) {
                fixed.extend(constants.meant(None, name).into_iter().map(key));
            }
        }
        for (site, used) in file.sites.iter().filter_map(|it| Some((it, it.uses.as_ref()?))) {
            if let [constant] = constants.used(used)[..] {
                follows.insert(used.offset);
                users.entry((index, site.function)).or_default().push(key(constant));
            }
        }
        for mention in mentions(&file.source.text).iter().filter(|it| !follows.contains(&it.offset))
        {
            // A doctest calls the crate by its name, and a module may have another.
            let is_module = |it: &&str| it.starts_with(char::is_lowercase) && !is_integer(it);
            let qualifier = mention.qualifier.filter(|it| !is_module(it));
            fixed.extend(constants.meant(qualifier, mention.name).into_iter().map(key));
        }
    }
    let has_namesake = |it: &Constant| {
        constants.by_name[&it.name].iter().filter(|other| other.1.owner == it.owner).count() > 1
    };
    fixed.extend(all().filter(|it| has_namesake(&it.1)).map(key));
    // What a fixed constant is computed from is fixed too.
    let mut pending: Vec<_> = all().filter(|it| fixed.contains(&key(it))).collect();
    let by_key: HashMap<_, _> = all().map(|it| (key(it), it)).collect();
    while let Some((file, constant)) = pending.pop() {
        let used = constant.twin.and_then(|twin| users.get(&(*file, twin))).into_iter().flatten();
        pending.extend(used.filter(|it| fixed.insert(**it)).map(|it| by_key[it]));
    }

    let has_mutants = |file: &File| {
        file.sites.iter().any(|it| it.operator.is_some() && file.hosts[it.function].is_twin)
    };
    let is_wanted = files.iter().any(has_mutants);
    for (index, file) in files.iter_mut().enumerate() {
        let mut dropped = HashSet::new();
        for constant in &file.facts.constants {
            let is_fixed = fixed.contains(&(index, constant.offset));
            dropped.extend(constant.twin.filter(|_| is_fixed || !is_wanted));
        }
        file.set_apart(|site, _| dropped.contains(&site.function));
        let gets_mutants = file.treatment == Treatment::Mutants;
        file.sites.retain_mut(|site| {
            let Some(used) = site.uses.clone() else { return true };
            match &constants.used(&used)[..] {
                [it] if it.1.twin.is_some() && !fixed.contains(&key(it)) => {
                    site.form = switched(site, &used, &it.1);
                    return is_wanted;
                }
                [it, ..] if it.1.is_integer && used.is_free && gets_mutants => {
                    off_by_one(site, &file.source.text[site.range.clone()]);
                }
                _ => return false,
            }
            true
        });
    }
}

/// Takes the sites out of each `const fn`, macro and value that is evaluated at compile time.
fn leave_to_the_compiler(file: &mut File, fixed: &Fixed) {
    let may_be_evaluated = |name: &String| {
        name.contains(METAVARIABLE) || fixed.evaluated.as_ref().is_none_or(|it| it.contains(name))
    };
    file.set_apart(|_, host| {
        host.is_apart || host.const_name.as_ref().is_some_and(may_be_evaluated)
    });
}

fn switched(site: &Site, used: &Use, constant: &Constant) -> Vec<Fragment> {
    let holder =
        if constant.owner.is_some() { used.holder.clone() } else { format!("crate::{TWINS}::") };
    let rest = format!("{holder}__oracle_{}", constant.name);
    let template = match used.is_place || constant.is_static {
        true => "(*$rt::place($2, &$0, $1))",
        false => "($rt::value($2, $0, $1).0)",
    };
    let probe = Fragment::Text(format!("{:#x}", constant.probe));
    form(template, &[Fragment::Source(site.range.clone()), Fragment::Text(rest), probe])
}

/// Where the definition cannot be switched, each use is mutated.
fn off_by_one(site: &mut Site, written: &str) {
    site.form = form("($rt::range_end($p, $0))", &[Fragment::Source(site.range.clone())]);
    site.changes = vec![Edit::new(site.range.clone(), format!("({written} + 1)"))];
    (site.operator, site.uses) = (Some(Operator::Constant), None);
}
