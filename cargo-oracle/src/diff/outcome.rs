//! What the search's counts come to: an outcome for each function, and whether each need was met.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::api::Api;
use super::calls::shape::Access;
use super::calls::{Call, Plan, functions};
use super::change::needs::{Need, Proof};
use super::change::{Changes, NEW, OLD};
use super::search::Finding;
use super::search::tally::Tally;
use crate::rewrite::catalog::StepKind;

/// A function that gave other results for the same input this often does so by nature.
const UNSTEADY: u64 = 3;

pub const ONLY_REFUSED: &str =
    "it rejected every input that was made; give a valid one in a test or a doc example";
pub const VARIES: &str = "it gives different results for one input, in one version";

/// A need by its file, line, name and kind, which are the same in any build that has it.
pub type Key = (PathBuf, usize, String, &'static str);

/// One function's calls, taken together.
pub struct Counted {
    pub tally: Tally,
    /// Why its cases do not count as a comparison.
    pub doubt: Option<&'static str>,
    pub call: usize,
}

pub struct Evidence<'a> {
    plan: &'a Plan<'a>,
    pub functions: BTreeMap<&'a str, Counted>,
    findings: &'a BTreeMap<String, Finding>,
    reached: [HashSet<u64>; 2],
    entered: [HashSet<u64>; 2],
}

/// It is given something to reject, and can't have had another effect.
fn parses(call: &Call) -> bool {
    call.parameters.iter().any(|(name, _)| name != "self")
        && call.variables().all(|it| it.1 != Access::Exclusive)
}

fn doubt(tally: &Tally, call: &Call, only_rejects: bool) -> Option<&'static str> {
    Some(match tally {
        Tally { unsteady: UNSTEADY.., .. } => VARIES,
        Tally { agreed: 0, panicked: 1.., .. } => {
            "both versions panic on every input that was made"
        }
        Tally { agreed: 0, died: 1.., .. } => "both versions die on the inputs that were made",
        Tally { agreed: 0, exhausted: 1.., .. } => "it takes too long on the inputs that were made",
        Tally { agreed: 0, .. } => "no call gave a value for it to take",
        _ if tally.unseen > 0 && tally.unseen + tally.refused >= tally.agreed => {
            "what it gives can't be seen: it holds an address, or has no `Debug`, `Display`, public field or accessor"
        }
        _ if tally.refused == tally.agreed && parses(call) && !only_rejects => ONLY_REFUSED,
        _ => return None,
    })
}

impl<'a> Evidence<'a> {
    pub fn new(
        plan: &'a Plan,
        tallies: &[Tally],
        findings: &'a BTreeMap<String, Finding>,
        needs: &[Need],
    ) -> Self {
        let mut functions = BTreeMap::new();
        for (at, (call, tally)) in plan.calls.iter().zip(tallies).enumerate() {
            functions
                .entry(&*call.name)
                .or_insert(Counted { tally: Tally::default(), doubt: None, call: at })
                .tally
                .add(tally);
        }
        let (mut reached, mut entered) = <([HashSet<u64>; 2], [HashSet<u64>; 2])>::default();
        for (name, Counted { tally, doubt: own, call }) in &mut functions {
            let does_more = |need: &Need| match &need.proof {
                Proof::Reached { version, goal, .. } => {
                    !goal.rejects
                        && goal.watched.iter().any(|it| tally.reached[*version].contains(it))
                }
                _ => false,
            };
            let only_rejects = tally.refused == tally.agreed
                && tally.ran_changed_code()
                && !needs.iter().any(does_more);
            *own = doubt(tally, &plan.calls[*call], only_rejects)
                .filter(|_| !findings.contains_key(*name));
            for version in [OLD, NEW] {
                entered[version].extend(&tally.reached[version]);
                reached[version].extend(tally.reached[version].iter().filter(|_| own.is_none()));
            }
        }
        Self { plan, functions, findings, reached, entered }
    }

    /// Unless every need is met, what has been reached of the definitions in which one is not.
    pub fn left(&self, needs: &[Need], users: &[HashSet<usize>]) -> Option<Vec<(usize, u64)>> {
        let unmet = needs.iter().zip(users).filter(|(need, users)| !self.meets(need, users));
        let definitions: HashSet<_> = unmet.map(|it| it.0.definition).collect();
        let mut near = Vec::new();
        for need in needs.iter().filter(|it| definitions.contains(&it.definition)) {
            if let Proof::Reached { version, goal, .. } = &need.proof {
                let reached = goal.watched.iter().filter(|it| self.entered[*version].contains(it));
                near.extend(reached.map(|&it| (*version, it)));
            }
        }
        (!definitions.is_empty()).then_some(near)
    }

    /// Why a need is not met, as the rest of a sentence about the change.
    pub fn reason(&self, need: &Need) -> &'static str {
        match &need.proof {
            Proof::Reached { version, goal, .. }
                if goal.watched.iter().any(|it| self.entered[*version].contains(it)) =>
            {
                "it ran only in functions that could not be compared"
            }
            _ => need.reason(),
        }
    }

    /// `users` are the definitions that may run the need's own.
    pub fn meets(&self, need: &Need, users: &HashSet<usize>) -> bool {
        let is_idle = match &need.proof {
            Proof::Reached { version, if_entered: Some(entry), .. } => {
                entry.iter().all(|it| !self.entered[*version].contains(it))
            }
            Proof::Compared => !self.plan.calls.iter().any(|it| it.is_target),
            _ => false,
        };
        is_idle || self.has_seen(need, users)
    }

    /// It is met by what ran, and not because nothing here uses it. So it holds for other builds too.
    pub fn has_seen(&self, need: &Need, users: &HashSet<usize>) -> bool {
        let uses_it = |call: usize| {
            need.definition.is_none_or(|(version, _)| {
                self.plan.calls[call].definitions[version].iter().any(|it| users.contains(it))
            })
        };
        let is_shown = || self.findings.values().any(|it| uses_it(it.call));
        let mut compared =
            self.functions.values().filter(|it| it.doubt.is_none()).map(|it| it.call);
        match &need.proof {
            Proof::Reached { version, goal, .. } => {
                goal.watched.iter().any(|it| self.reached[*version].contains(it))
            }
            Proof::Compared => compared.any(uses_it),
            Proof::Shown => is_shown(),
            Proof::ShownConstant => {
                let is_it = |call: &Call| {
                    need.definition.is_some_and(|(version, at)| {
                        call.parameters.is_empty() && call.definitions[version].contains(&at)
                    })
                };
                is_shown() || compared.any(|call| is_it(&self.plan.calls[call]))
            }
        }
    }
}

impl Need {
    pub fn users(&self, changes: &Changes) -> HashSet<usize> {
        let definition = self.definition.filter(|_| !matches!(self.proof, Proof::Reached { .. }));
        definition.map(|(version, at)| changes.users(version, [at])).unwrap_or_default()
    }

    pub fn key(&self) -> Key {
        (self.file.clone(), self.line, self.name.clone(), self.reason())
    }

    fn reason(&self) -> &'static str {
        match &self.proof {
            Proof::Reached { version, goal, .. } => match (goal.kind, *version) {
                (StepKind::Code, OLD) => "code that was taken out of it never ran",
                (StepKind::Outcome, OLD) => {
                    "a condition that was taken out of it went only one way"
                }
                (StepKind::Code, _) => "it never ran",
                (StepKind::Outcome, _) => "the condition went only one way",
                (StepKind::Tie, _) => "the two sides of the comparison were never equal",
            },
            Proof::Compared => "nothing that uses it was compared",
            Proof::Shown | Proof::ShownConstant => "no call showed what it changes",
        }
    }
}

/// The public items that only this version has, less the members of one.
pub fn only_in(ours: &Api, theirs: &Api) -> BTreeSet<String> {
    let names = |api: &Api, other: &Api| {
        let functions = functions(api, other).into_iter().filter(|it| it.is_ours).map(|it| it.name);
        functions.chain(api.items.iter().cloned()).collect::<BTreeSet<_>>()
    };
    let all = &names(ours, theirs) - &names(theirs, ours);
    let is_member = |name: &String| {
        let owners = name.split(['<', '>', ' ', '&', ',']).filter(|it| it.len() < name.len());
        owners
            .chain(name.match_indices([':', '.']).map(|(at, _)| &name[..at]))
            .any(|it| all.contains(it))
    };
    all.iter().filter(|name| !is_member(name)).cloned().collect()
}
