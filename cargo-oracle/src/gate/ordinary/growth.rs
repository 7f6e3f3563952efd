//! Whether a test still has all its locked steps, and has gained none that could keep them from failing.

use std::collections::HashSet;

use oracle_core::__cli::{counted, shortened};

use super::sources::Unit;
use super::steps::Step;
use super::words::{after, find, has, is_closure, is_name, shown, word};

/// Under these, any panic is a pass, so one more statement may be what passes.
const INVERTING: [&str; 3] = ["should_panic", "compile_fail", "catch_unwind"];

const ITEMS: [&str; 8] = ["fn", "const", "static", "struct", "enum", "type", "mod", "macro_rules"];

/// Parts of the names of macros from elsewhere that are known not to leave the test.
const STAYING: [&str; 9] =
    ["assert", "print", "dbg", "write", "debug", "info", "panic", "unreachable", "macro_rules"];

/// Methods that leave all of a table's rows in it.
const KEEPING: [&str; 10] =
    ["len", "is_empty", "iter", "contains", "get", "first", "last", "clone", "push", "extend"];

/// For each step, whether it is a locked one. Otherwise how the test is weaker. `looped` has the names
/// of the tables that a `for` goes through.
pub fn compare(
    locked: &[&str],
    steps: &[Step],
    looped: &HashSet<&str>,
    units: &[Unit],
) -> Result<Vec<bool>, String> {
    let digests: Vec<_> = steps.iter().map(|it| &*it.digest).collect();
    let (mut is_old, mut wanted) = (Vec::new(), locked.iter().peekable());
    digests.iter().for_each(|digest| is_old.push(wanted.next_if_eq(&digest).is_some()));
    let brief = |step: &Step| shortened(&shown(&step.words), 100);
    if wanted.peek().is_some() {
        let lost = locked.iter().filter(|it| !digests.contains(it)).count() as u64;
        let new = steps.iter().find(|it| !locked.contains(&&*it.digest));
        return Err(match new {
            Some(step) if lost > 0 => format!("has changed, and now has `{}`", brief(step)),
            None if steps.len() < locked.len() => {
                format!("has lost {}", counted((locked.len() - steps.len()) as u64, "statement"))
            }
            _ => "has its statements in another order".to_owned(),
        });
    }
    let gained = Gained { steps, is_old: &is_old, looped, units };
    match (0..steps.len()).filter(|&at| !is_old[at]).find_map(|at| Some((at, gained.harm(at)?))) {
        Some((at, harm)) => Err(format!("has gained `{}`, which {harm}", brief(&steps[at]))),
        None => Ok(is_old),
    }
}

/// The names of the tables that these words go through from end to end.
pub fn looped(words: &[String]) -> impl Iterator<Item = &str> {
    const WHOLE: [&str; 10] =
        ["&", ".", "(", ")", "iter", "into_iter", "cloned", "copied", "enumerate", ":"];
    let loops = (0..words.len()).filter(|&at| words[at] == "in").map(|at| &words[at + 1..]);
    loops.filter_map(|rest| {
        let mut header = rest[..find(rest, "{")?].iter().filter(|it| !WHOLE.contains(&&***it));
        header
            .next_back()
            .filter(|_| header.next().is_none() || has(&rest[..3.min(rest.len())], &[":"]))
            .map(|it| &**it)
    })
}

/// Of the test or helper itself.
fn is_attribute(step: &Step) -> bool {
    step.parent.is_none()
        && word(&step.words, 0) == "#"
        && after(&step.words, 1) == step.words.len()
}

struct Gained<'a> {
    steps: &'a [Step],
    is_old: &'a [bool],
    looped: &'a HashSet<&'a str>,
    units: &'a [Unit],
}

fn exits(words: &[String]) -> bool {
    words.windows(2).any(|it| it == ["exit", "("])
}

impl Gained<'_> {
    /// A macro can return from the test, and a function can end the process.
    fn calls_what_may_leave(&self, step: &Step) -> bool {
        let may_leave = |unit: &Unit| {
            exits(&unit.words)
                || unit.name.ends_with('!') && has(&unit.words, &["return", "break", "continue"])
        };
        let path = step.words.iter().take_while(|it| is_name(it) || *it == ":").count();
        let name = word(&step.words, path.wrapping_sub(1));
        let is_unknown = word(&step.words, path) == "!"
            && (path == 1 || word(&step.words, 1) == ":")
            && !["if", "while", "match"].contains(&name)
            && !STAYING.iter().any(|it| name.contains(it))
            && step.helpers.iter().all(|&it| !self.units[it].name.ends_with('!'));
        is_unknown || step.helpers.iter().any(|&it| may_leave(&self.units[it]))
    }

    fn harm(&self, at: usize) -> Option<&'static str> {
        let (steps, step, words) = (self.steps, &self.steps[at], &self.steps[at].words);
        let around = || std::iter::successors(step.parent, |&it| steps[it].parent);
        let old =
            |from: usize| (from..steps.len()).filter(|&it| self.is_old[it]).map(|it| &steps[it]);
        let is_in_old = step.parent.is_none_or(|it| self.is_old[it]);
        let in_new = |wanted: &[&str]| {
            around().chain([at]).any(|it| !self.is_old[it] && has(&steps[it].words, wanted))
        };

        let is_inverted = old(0).any(|it| is_attribute(it) && has(&it.words, &INVERTING))
            || around().any(|it| self.is_old[it] && has(&steps[it].words, &INVERTING));
        if is_inverted {
            return Some("may be what gives the panic that it expects");
        } else if step.is_row {
            let table = &steps[step.parent?].words;
            let is_looped = word(table, 0) == "for"
                && !has(table, &["take", "zip", "skip", "step_by"])
                || table[..find(table, "=").unwrap_or(0)]
                    .iter()
                    .any(|it| self.looped.contains(&**it));
            return (is_in_old && !is_looped)
                .then_some("changes a list that no `for` goes through");
        }
        let is_addition = words.iter().any(|it| it.contains("case") || it == "derive");
        if is_attribute(step) && !is_addition {
            return Some("changes what it takes to pass");
        }
        let is_followed = old(at).next().is_some() || around().any(|it| self.is_old[it]);
        let is_in_closure =
            around().chain([at]).any(|it| !self.is_old[it] && is_closure(&steps[it].words));
        let leaves = (has(words, &["return"]) && !in_new(&["fn"]) && !is_in_closure)
            || exits(words)
            || self.calls_what_may_leave(step) && !in_new(&["fn", "macro_rules"])
            || has(words, &["prop_assume"]) && !in_new(&["fn"])
            || (has(words, &["break", "continue"])
                && (has(words, &["'"]) || !in_new(&["for", "while", "loop"])));
        if leaves && is_followed {
            return Some("may skip an assertion");
        }
        let is_arm = find(words, "=").is_some_and(|it| word(words, it + 1) == ">");
        let is_rule =
            step.parent.is_some_and(|it| has(&steps[it].words, &["match", "macro_rules"]));
        if is_arm && is_rule && is_in_old && old(at).any(|it| it.parent == step.parent) {
            return Some("comes before the arms that it had");
        }
        let keyword = ITEMS.iter().filter_map(|it| find(words, it)).min().filter(|_| is_in_old);
        let name = keyword.and_then(|it| words[it + 1..].iter().find(|it| *it != "!"));
        if name.is_some_and(|name| name != "(" && old(0).any(|it| it.words.contains(name))) {
            return Some("takes the place of something that it uses");
        }
        let is_changed = |variable: &&(String, usize)| {
            let start =
                words.iter().position(|it| !["let", "_", "=", "*"].contains(&&**it)).unwrap_or(0);
            let is_first = word(words, start) == variable.0
                && (word(words, 0) != "let" || word(words, 1) == "_");
            let is_lent = words.windows(3).any(|it| it == ["&", "mut", &variable.0]);
            let mut users = old(at).filter(|it| it.variables.contains(variable));
            let is_table =
                self.looped.contains(&*variable.0) && users.all(|it| word(&it.words, 0) == "for");
            let methods = words.windows(3).filter(|it| it[..2] == [&*variable.0, "."]);
            let methods = Vec::from_iter(methods.map(|it| &*it[2]));
            has(&steps[variable.1].words, &["mut"])
                && match is_table && !methods.is_empty() {
                    true => is_lent || methods.iter().any(|it| !KEEPING.contains(it)),
                    false => {
                        is_first || (is_lent && (is_table || !word(words, 0).contains("assert")))
                    }
                }
        };
        let mut changed = step.variables.iter().filter(is_changed);
        changed
            .any(|variable| {
                self.is_old[variable.1] && old(at).any(|it| it.variables.contains(variable))
            })
            .then_some("changes a variable that its later statements use")
    }
}
