//! The locked witnesses. Each is an input on which checks were seen to fail under a mutant, so
//! running it again shows cheaply that they still can.

use std::collections::{BTreeMap, HashMap};

use oracle_core::__cli::mutants::{MutantRequest, Replayed};
use oracle_core::__cli::{counted, shortened};

use super::lock::{APPROVE_OR_RESTORE, Catch, Differences, Kind, LockedSuite};
use crate::error::{Error, Result};
use crate::mutation::{Traced, Trials};
use crate::report::gate::Control;
use crate::report::{DIFFERENTIAL, Place};
use crate::rewrite::catalog::Mutant;

/// Of a witness that is a check, and not an input.
const EXAMPLE: &str = "example ";

pub struct WitnessRun<'a> {
    pub mutant: &'a Mutant,
    locked: &'a Catch,
    witness: &'a str,
    seen: Replayed,
}

/// `None` for each that was not tried, and the reason for that.
fn try_each(traced: &Traced, pairs: &[(&Mutant, &str)]) -> (Vec<Option<Replayed>>, Result<()>) {
    let request = |&(mutant, witness): &(&Mutant, &str)| MutantRequest::Replay {
        mutant: traced.activate(mutant),
        example: witness.strip_prefix(EXAMPLE).map(Into::into),
        token: format!("{}:{witness}", traced.suite.id),
    };
    let (replies, result) = traced.ask_all(pairs, request, || ());
    (replies.into_iter().map(|reply| Some(reply?.unwrap_or_default())).collect(), result)
}

/// What to lock of the mutants that the suite has just caught, beside the witnesses that are `kept`.
pub fn record(
    traced: &Traced,
    trials: &Trials,
    kept: &[&WitnessRun],
) -> Result<BTreeMap<String, BTreeMap<String, Catch>>> {
    let keyed = trials.catches_of(&traced.suite.id).filter_map(|(mutant, witness)| {
        let key = match &witness.token {
            Some(token) => token.split_once(':')?.1.to_owned(),
            None => format!("{EXAMPLE}{}", witness.exhibit.failures.first()?.check),
        };
        Some((mutant, key))
    });
    let keyed: Vec<_> = keyed.collect();
    let pairs: Vec<_> = keyed.iter().map(|(mutant, key)| (*mutant, &**key)).collect();
    let mut witnesses = BTreeMap::<_, BTreeMap<_, _>>::new();
    let (seen, result) = try_each(traced, &pairs);
    result?;
    let seen: Vec<_> = seen.into_iter().flatten().collect();
    let kept = kept.iter().map(|it| ((it.mutant, it.witness), &it.seen));
    for ((mutant, key), seen) in kept.chain(pairs.into_iter().zip(&seen)) {
        if !seen.failed.is_empty() {
            let mut catch = Catch(seen.failed.clone(), seen.outputs.clone());
            catch.0.sort();
            witnesses.entry(key.to_string()).or_default().insert(mutant.id.clone(), catch);
        }
    }
    Ok(witnesses)
}

/// `mutants` are those that this run is to try, by id.
pub fn replay<'a>(
    traced: &Traced,
    locked: &'a LockedSuite,
    mutants: &HashMap<&str, &'a Mutant>,
) -> Result<Vec<WitnessRun<'a>>> {
    let (mut pairs, mut catches) = (Vec::new(), Vec::new());
    for (witness, caught) in &locked.witnesses {
        for (mutant, catch) in caught.iter().filter_map(|(id, it)| Some((*mutants.get(&**id)?, it)))
        {
            pairs.push((mutant, &**witness));
            catches.push(catch);
        }
    }
    let (seen, result) = try_each(traced, &pairs);
    // What was seen before a stop still counts, and the stop ends the next step.
    result.or_else(|error| if let Error::Interrupted = error { Ok(()) } else { Err(error) })?;
    let all = pairs.iter().zip(catches).zip(seen);
    Ok(all
        .filter_map(|((pair, locked), seen)| {
            Some(WitnessRun { mutant: pair.0, witness: pair.1, locked, seen: seen? })
        })
        .collect())
}

impl WitnessRun<'_> {
    /// The checks that failed on it then, and do not now.
    pub fn lapsed(&self) -> impl Iterator<Item = &String> {
        self.locked.0.iter().filter(|check| !self.seen.failed.contains(check))
    }

    pub fn failed(&self) -> &[String] {
        &self.seen.failed
    }

    /// Whether it catches its mutant as it did.
    pub fn holds(&self) -> bool {
        !self.failed().is_empty() && self.lapsed().next().is_none()
    }

    /// Its token, if it is an input that still catches the mutant.
    pub fn token(&self, traced: &Traced) -> Option<String> {
        let catches = !self.seen.failed.is_empty() && !self.witness.starts_with(EXAMPLE);
        catches.then(|| format!("{}:{}", traced.suite.id, self.witness))
    }

    pub fn control(&self, traced: &Traced) -> Option<Control> {
        let (suite, failed) = (traced.suite.id.clone(), self.seen.failed.clone());
        (!failed.is_empty()).then(|| Control { suite, mutant: self.mutant.id.clone(), failed })
    }

    /// How this shows that the suite is weaker, if it does. An edit to the code may also make a
    /// witness lapse, so that alone shows nothing. Its mutant is then searched for again.
    fn weakening(&self, suite: &Judged) -> Option<String> {
        let has = |kind: Kind, check: &str| suite.new.items.contains_key(&kind.key(check));
        let [before, after] = [suite.old, suite.new].map(|it| &it.profiles.generated.outputs);
        let is_code_alike = self.seen.outputs == self.locked.1 && before == after;
        if self.seen.is_missed && (is_code_alike || suite.old.has_other_helpers(suite.new)) {
            return Some("now `missed` on the input that caught it at approval".to_owned());
        }
        let mut lapsed = self.lapsed().filter(|check| suite.traced.checks.contains(check));
        // A relation or an example makes calls of its own, whose outputs may have changed.
        let is_of_outputs = |check: &str| check == DIFFERENTIAL || has(Kind::Invariant, check);
        lapsed.find_map(|check| {
            if self.seen.outputs == self.locked.1 && is_of_outputs(check) {
                Some(format!(
                    "no longer caught by `{check}`, on the very outputs that it failed on"
                ))
            } else {
                suite.old.has_other_helpers(suite.new).then(|| {
                    format!("no longer caught by `{check}` on the input that caught it at approval, and a helper of the suite has changed")
                })
            }
        })
    }
}

/// A suite as it was locked, and as it is.
pub struct Judged<'a> {
    pub traced: &'a Traced<'a>,
    pub old: &'a LockedSuite,
    pub new: &'a LockedSuite,
}

impl Judged<'_> {
    /// One row for each way in which it is weaker, with the first mutant that shows it.
    pub fn object(&self, replays: &[WitnessRun], differences: &mut Differences) {
        let mut ways = BTreeMap::<_, Vec<_>>::new();
        for replay in replays {
            replay
                .weakening(self)
                .into_iter()
                .for_each(|how| ways.entry(how).or_default().push(replay));
        }
        for (how, replays) in ways {
            let first = replays
                .iter()
                .min_by_key(|it| (&it.mutant.file, it.mutant.line))
                .expect("it has one");
            let mutant = first.mutant;
            let brief =
                |text: &str| shortened(&text.split_whitespace().collect::<Vec<_>>().join(" "), 60);
            let edit = format!("`{}` -> `{}`", brief(&mutant.original), brief(&mutant.replacement));
            let mut what = format!("the mutant {edit} in `{}` is {how}", mutant.function);
            if !first.seen.inputs.is_empty() {
                what += &format!(" (input {})", shortened(&first.seen.inputs.join(", "), 200));
            }
            if replays.len() > 1 {
                what += &format!(", like {}", counted(replays.len() as u64 - 1, "other"));
            }
            let place = Place { file: mutant.file.clone(), line: mutant.line };
            differences.object(Some(&self.traced.suite.id), place, what, APPROVE_OR_RESTORE);
        }
    }
}
