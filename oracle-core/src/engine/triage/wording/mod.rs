//! Says what the engine saw in the terms of the report.

mod advice;

use super::Counterexample;
use crate::call::activity::Activity;
use crate::call::case::{Case, Origin};
use crate::engine::evaluate::fault::{self, Key, identify};
use crate::engine::evaluate::harness::Harness;
use crate::engine::watchdog::{Stuck, time_limit};
use crate::report::{Exhibit, FailedCheck, Finding, FindingKind, FoundIn, SpecPair, either_way};
use crate::store::Kept;
use crate::store::token::ReplayToken;
use crate::sys::Death;
use crate::text::quoted;
use crate::vecs::CollectVec;

/// What a report calls an output that was given for another input.
pub(crate) const BORROWED: &str = "(borrowed)";

/// Who died, and how.
fn describe_death(harness: &Harness, case: &Case, activity: Activity, death: Death) -> String {
    let mut text = harness.culprit(activity).1;
    if let (Origin::Example(item), Activity::Call(_)) = (&case.origin, activity) {
        text += &format!(", called by {},", harness.culprit(Activity::Item(*item)).1);
    }
    text += &format!(" {}", death.describe());
    if death == Death::Hang {
        let timeout = time_limit(activity, harness.outline.options.timeout);
        text += &format!(" within {timeout:?}, even when run alone");
    }
    text
}

fn headline(harness: &Harness, found: &Counterexample) -> String {
    let (fault, evidence) = (found.fault(), &found.evidence);
    let (kind, check, _) = identify(harness, fault);
    let outputs = &evidence.outputs;
    if let (Some(split), Key::Check { side, .. }) = (fault.key.split(), &fault.key) {
        let ([accepts, rejects], side) =
            (split.names(&harness.outline), &harness.sides[*side].name);
        let what = match harness.outline.interface {
            Some(_) => format!("a state of `{side}`"),
            None if side == BORROWED => "a borrowed output".to_owned(),
            None => format!("an output of `{side}`"),
        };
        return format!("`{accepts}` accepts {what} that `{rejects}` rejects");
    }
    match &fault.key {
        Key::Divergence { pairs, .. } if pairs.len() == 1 && harness.sides.len() == 2 => {
            format!("{} disagree", quoted(harness.sides.iter().map(|side| &side.name)))
        }
        Key::Divergence { .. } | Key::Waived { .. } | Key::Uncompared => {
            let answers = outputs.iter().map(|output| output.group + 1).max().unwrap_or(0);
            format!("{} implementations give {answers} different answers", outputs.len())
        }
        Key::Died { activity, death, location } => {
            let at = location.as_ref().map(|at| format!(" at {at}")).unwrap_or_default();
            describe_death(harness, &found.case, *activity, *death) + &at
        }
        Key::Unsteady { .. } => format!("`{check}` gives two different answers to one input"),
        Key::Broken { activity, .. } => format!("{} panicked", harness.culprit(*activity).1),
        Key::Panic { .. } if kind == FindingKind::Panic => {
            let did = match fault.panic.as_ref().and_then(|panic| panic.remote.as_ref()) {
                None if fault.is_stray() => "has a thread or a task that panicked",
                None => "panicked",
                Some(remote) if remote.is_exception => "threw an exception",
                Some(_) => "gave a value of another type",
            };
            let caller = fault.caller.map(|item| harness.culprit(Activity::Item(item)).1);
            let when = caller.map(|caller| format!(" when called by {caller}"));
            format!("`{check}` {did}{}", when.unwrap_or_default())
        }
        Key::Panic { .. } | Key::Check { .. } => {
            let failures = evidence.faults.iter().map(|fault| identify(harness, fault));
            let alike = failures.filter(|failure| (failure.0, &failure.1) == (kind, &check));
            let sides = alike.filter_map(|(.., side)| side).collect_vec();
            let for_sides = if sides.is_empty() { "" } else { " for " };
            format!("`{check}` does not hold{for_sides}{}", quoted(&sides))
        }
    }
}

pub(crate) fn exhibit(harness: &Harness, found: &Counterexample) -> Exhibit {
    let is_property = harness.outline.property.is_some();
    let faults = found.evidence.faults.iter();
    let faults = faults.filter(|fault| !matches!(fault.key, Key::Waived { .. } | Key::Uncompared));
    let failures = faults.map(|fault| {
        let (kind, check, implementation) = identify(harness, fault);
        let kind = if fault.key.split().is_some() { FindingKind::Invariant } else { kind };
        // A side's own panic is shown as its output.
        let is_shown = matches!(fault.key, Key::Panic { .. })
            && fault.caller.is_none()
            && !is_property
            && !fault.is_stray();
        let panic = fault.panic.as_ref().filter(|_| !is_shown);
        let message = panic.map_or_else(|| fault.message.clone(), |panic| panic.describe());
        FailedCheck { kind, check, implementation, message }
    });
    // An invariant is about the state, which the result of the last call says nothing of.
    let is_of_state = harness.outline.interface.is_some() && matches!(found.key, Key::Check { .. });
    let main = fault::find(&found.evidence.faults, &found.key).or(found.evidence.faults.first());
    let shows_outputs = !(is_property || is_of_state) || matches!(found.key, Key::Unsteady { .. });
    let mut notes = found.notes.clone();
    if main
        .and_then(|fault| fault.panic.as_ref())
        .is_some_and(|panic| panic.message.contains("context of a Tokio"))
    {
        notes.push("to run `async` code on tokio, add the option `runtime = \"tokio\"`".into());
    }
    Exhibit {
        inputs: named(harness, found.evidence.inputs.clone()),
        outputs: if shows_outputs { found.evidence.outputs.clone() } else { Vec::new() },
        script: main.and_then(|fault| fault.script.clone()),
        failures: failures.collect_vec(),
        specs: found.key.split().map(|split| {
            let [accepts, rejects] = split.names(&harness.outline);
            SpecPair { accepts, rejects }
        }),
        backtrace: main.and_then(|fault| fault.panic.as_ref()?.frames()),
        case: (!found.case.is_example()).then_some(found.case.index),
        origin: origin(&found.case),
        shrink_evaluations: found.evaluations,
        shrunk_from: if found.first_inputs == found.evidence.inputs {
            Vec::new()
        } else {
            found.first_inputs.clone()
        },
        notes,
    }
}

pub(crate) fn finding(harness: &Harness, found: &Counterexample) -> Finding {
    let (mut kind, check, implementation) = identify(harness, found.fault());
    let mut message = headline(harness, found);
    if found.is_flaky {
        kind = if found.fault().is_stray() { kind } else { FindingKind::Nondeterminism };
        message += " on some runs of one input, and not on others";
    }
    let mut exhibit = exhibit(harness, found);
    exhibit.notes.extend(match found.key.death() {
        Some(Death::Hang) => Some("if the call is only slow, raise `timeout`".into()),
        Some(Death::OutOfMemory) => {
            Some("if the call needs that much, raise ORACLE_MEMORY, and any `ulimit`".into())
        }
        _ if found.fault().is_stray() => {
            Some("if that is meant, add `allow(thread_panics)`".into())
        }
        _ => advice::of(harness, found),
    });
    exhibit.notes.extend(exhibit.specs.as_ref().map(|it| either_way(&it.accepts, &it.rejects)));
    Finding::new(kind, check, implementation, message, exhibit)
}

pub(crate) fn death(harness: &Harness, stuck: &Stuck, inputs: Vec<String>) -> Finding {
    let (check, culprit) = harness.culprit(stuck.activity);
    let mut message = describe_death(harness, &stuck.case, stuck.activity, stuck.death);
    let (kind, note) = match (stuck.death, stuck.confirmed) {
        (Death::Hang, true) => (
            FindingKind::Hang,
            "the run ended here; add `isolate` to shrink this and go on, or raise `timeout` if the call is only slow",
        ),
        (Death::Hang, false) => {
            message =
                format!("{culprit} never returned from one call, but did when it was made again");
            (FindingKind::Nondeterminism, "the run ended here; look for a deadlock or a race")
        }
        (death, confirmed) => {
            if !confirmed {
                message =
                    format!("another thread {} while {culprit} was running", death.describe());
            }
            (FindingKind::Abort, "the process ends here; add `isolate` to shrink this and go on")
        }
    };
    let implementation = matches!(stuck.activity, Activity::Call(_)).then(|| check.clone());
    let exhibit = Exhibit {
        inputs: named(harness, inputs),
        case: (!stuck.case.is_example()).then_some(stuck.case.index),
        origin: origin(&stuck.case),
        notes: vec![note.to_owned()],
        ..Exhibit::default()
    };
    Finding::new(kind, check, implementation, message, exhibit)
}

/// With the command and the token that replay it.
pub(crate) fn replayable(harness: &Harness, finding: Finding, kept: Option<&Kept>) -> Finding {
    let token = kept.map(|kept| ReplayToken::of(&harness.outline.id, kept).to_string());
    Finding { command: harness.outline.command.clone(), token, ..finding }
}

fn named(harness: &Harness, texts: Vec<String>) -> Vec<(String, String)> {
    let names = harness.outline.arguments.iter().map(|argument| argument.name.to_owned());
    names.zip(texts.iter().map(|text| crate::text::one_line(text))).collect_vec()
}

fn origin(case: &Case) -> FoundIn {
    match &case.origin {
        Origin::Example(_) => FoundIn::Example,
        Origin::Saved(saved) => FoundIn::Saved(saved.shown_path.clone()),
        Origin::Sample(place) | Origin::Fuzzed(place) => FoundIn::Data(place.to_string()),
        Origin::Generated => FoundIn::Generated,
        Origin::Replay(_) => FoundIn::Replay,
    }
}
