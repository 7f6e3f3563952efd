//! From the calls that show mutants to a few assertions that catch them all.
//!
//! One build records what each way of looking at a result gives. A second has the assertions as they
//! will be written, and each is run on the original and on the mutants that it reaches.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::Path;

use oracle_driver::wire::{Instruction, Limits, Orders, Status, Step, Writer};

use super::apart;
use crate::diff::api::ty::{Ty, UNIT};
use crate::diff::calls::harness::{Target, of_bodies};
use crate::diff::calls::{Call, Plan, Role};
use crate::diff::change::{NEW, OLD};
use crate::diff::search::print::{Scenario, has_plain_debug};
use crate::diff::search::runner::{self, Side};
use crate::error::{Error, Result};
use crate::rewrite::catalog::Mutant;
use crate::system::process::children;

const LIMITS: Limits = Limits { fuel: 2_000_000, bytes: 1 << 28, milliseconds: 3000, items: 0 };

/// A value must be the same this often, in each of two processes, to be taken for steady.
const REPEATS: usize = 8;

/// Nobody would read a longer value or statement.
const LONGEST: usize = 500;

/// The traits that the prelude lacks before the edition of 2021, each with what shows that it is used.
const IMPORTS: [(&str, &str); 3] = [
    ("as TryFrom", "use std::convert::TryFrom;"),
    ("as TryInto", "use std::convert::TryInto;"),
    ("::from_iter", "use std::iter::FromIterator;"),
];

/// Statements that pass on the original, the last of which is an assertion.
pub struct Check<'a> {
    pub statements: Vec<String>,
    pub calls: Vec<&'a Call>,
    /// The `Debug` text of what is asserted.
    pub value: String,
    /// The ids of the mutants that it fails on.
    pub catches: BTreeSet<String>,
    /// It does not pass with the default features.
    pub needs_features: bool,
}

pub struct Trial<'a> {
    pub plan: &'a Plan<'a>,
    pub target: Target<'a>,
    pub top: &'a Path,
    pub is_sandboxed: bool,
    pub watched: Vec<u64>,
    pub is_old_edition: bool,
}

/// One way to look at what a scenario did.
#[derive(Clone)]
struct View {
    setup: Vec<String>,
    expression: String,
    /// Its `Debug` text may be Rust for an equal value.
    is_plain: bool,
}

/// Those that show least of what is private come first.
fn views(scenario: &Scenario, last: &Call) -> Vec<View> {
    let (call, text) = (&scenario.call, Ty::named("String", []));
    let output = if last.role == Role::Debug { &text } else { &last.output };
    let view = |rest: &str, is_plain| View {
        setup: scenario.setup.clone(),
        expression: format!("{call}{rest}"),
        is_plain,
    };
    let ends: &[&str] = match output.standard().0 {
        _ if has_plain_debug(output) => &[],
        "Result" => {
            &[".is_ok()", ".unwrap()", ".unwrap().to_string()", ".unwrap_err().to_string()"]
        }
        "Option" => &[".is_some()", ".unwrap().to_string()"],
        _ => &[".to_string()", ".take(20).collect::<Vec<_>>()"],
    };
    let is_plain = |end: &&&str| **end != ".unwrap()" || has_plain_debug(&output.standard().1[0]);
    let mut views: Vec<_> = ends.iter().filter(is_plain).map(|end| view(end, true)).collect();
    views.extend((*output != UNIT).then(|| view("", has_plain_debug(output))));
    for name in &scenario.changed {
        let statement =
            if *output == UNIT { format!("{call};") } else { format!("let _ = {call};") };
        let setup = [&scenario.setup[..], &[statement]].concat();
        views.push(View { setup, expression: name.clone(), is_plain: true });
    }
    views.retain(|it| it.setup.iter().chain([&it.expression]).all(|it| it.len() < LONGEST));
    views
}

impl View {
    /// The best first.
    fn assertions(&self, value: &str) -> Vec<String> {
        let expression = &self.expression;
        let direct = match value {
            "true" => format!("assert!({expression});"),
            "false" => match expression.rsplit_once('.') {
                Some((rest, "is_ok()")) => format!("assert!({rest}.is_err());"),
                Some((rest, "is_some()")) => format!("assert!({rest}.is_none());"),
                _ => format!("assert!(!{expression});"),
            },
            "[]" => format!("assert!({expression}.is_empty());"),
            _ => format!("assert_eq!({expression}, {value});"),
        };
        let is_raw = value.contains('"')
            && !value.contains("\"#")
            && value.chars().all(|it| it.is_ascii_graphic() || it == ' ');
        let text = if is_raw { format!("r#\"{value}\"#") } else { format!("{value:?}") };
        let is_rust =
            self.is_plain && !value.contains('\n') && syn::parse_str::<syn::Expr>(value).is_ok();
        let shown = format!("assert_eq!(format!(\"{{:?}}\", {expression}), {text});");
        is_rust.then_some(direct).into_iter().chain([shown]).collect()
    }
}

impl<'a> Trial<'a> {
    /// As few as will catch all of `mutants` that any does.
    pub fn checks(
        &self,
        scenarios: &[(&Mutant, Scenario)],
        mutants: &[&Mutant],
    ) -> Result<Vec<Check<'a>>> {
        let (mut candidates, alternatives) = self.record(scenarios)?;
        let bodies: Vec<_> = candidates.iter().map(|it| it.statements.join(" ")).collect();
        let (mut sides, rejected) = self.build(&bodies)?;
        let mut passing = Vec::new();
        for places in alternatives {
            let places: Vec<_> = places.filter(|at| !rejected.contains(at)).collect();
            let ran = places.iter().zip(run(&mut sides, &places, 0)?);
            let mut passed =
                ran.filter(|(_, steps)| steps.iter().all(|it| it.status == Status::Returned));
            passing.extend(passed.next().map(|(&at, [old, _])| (at, old.reached)));
        }
        for mutant in mutants {
            let reaching =
                passing.iter().filter(|it| mutant.is_apart || it.1.contains(&mutant.probe));
            let places: Vec<_> = reaching.map(|it| it.0).collect();
            for (at, steps) in places.iter().zip(self.run_with(mutant, &mut sides, &places)?) {
                if steps[OLD].status == Status::Returned && steps[NEW].status != Status::Returned {
                    candidates[*at].catches.insert(mutant.id.clone());
                }
            }
        }
        Ok(fewest(candidates))
    }

    /// Marks those that do not pass in this build.
    pub fn mark_failing(&self, checks: &mut [Check]) -> Result<()> {
        let bodies: Vec<_> = checks.iter().map(|it| it.statements.join(" ")).collect();
        let (mut sides, rejected) = self.build(&bodies)?;
        for (at, check) in checks.iter_mut().enumerate() {
            let passes = |steps: &[Step; 2]| steps[OLD].status == Status::Returned;
            check.needs_features =
                rejected.contains(&at) || !run(&mut sides, &[at], 0)?.iter().any(passes);
        }
        Ok(())
    }

    /// The checks that may do for each scenario, and for each the range of them that is its own.
    fn record(
        &self,
        scenarios: &[(&Mutant, Scenario)],
    ) -> Result<(Vec<Check<'a>>, Vec<Range<usize>>)> {
        let (mut all, mut bodies, mut own) = (Vec::new(), indexmap::IndexSet::new(), Vec::new());
        for (_, scenario) in scenarios {
            let last = &self.plan.calls[scenario.calls[scenario.calls.len() - 1]];
            let mut places = Vec::new();
            for mut view in views(scenario, last) {
                let code = view.setup.concat() + &view.expression;
                let imports =
                    IMPORTS.iter().filter(|it| self.is_old_edition && code.contains(it.0));
                view.setup.splice(..0, imports.map(|it| it.1.to_owned()));
                let (at, is_new) = bodies.insert_full(format!(
                    "{} c.text.debug(&{});",
                    view.setup.join(" "),
                    view.expression
                ));
                all.extend(is_new.then_some(view));
                places.push(at);
            }
            own.push(places);
        }
        let (mut sides, rejected) = self.build(&Vec::from_iter(bodies))?;
        let (mut checks, mut ranges, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
        for ((mutant, scenario), mut places) in scenarios.iter().zip(own) {
            places.retain(|at| !rejected.contains(at));
            let ran = places.iter().zip(self.run_with(mutant, &mut sides, &places)?);
            let mut telling = ran.filter(|(_, [old, new])| {
                old.status == Status::Returned
                    && old.texts[0].1.len() < LONGEST
                    && (old.status, &old.texts) != (new.status, &new.texts)
            });
            let Some((&at, [old, _])) = telling.next().filter(|it| taken.insert(*it.0)) else {
                continue;
            };
            if run(&mut sides, &[at; REPEATS], 0)?.iter().flatten().all(|it| it.texts == old.texts)
            {
                let (start, value) = (checks.len(), &old.texts[0].1);
                checks.extend(all[at].assertions(value).into_iter().map(|assertion| Check {
                    statements: [&all[at].setup[..], &[assertion]].concat(),
                    calls: scenario.calls.iter().map(|&at| &self.plan.calls[at]).collect(),
                    value: value.clone(),
                    catches: BTreeSet::new(),
                    needs_features: false,
                }));
                ranges.push(start..checks.len());
            }
        }
        Ok((checks, ranges))
    }

    fn run_with(
        &self,
        mutant: &Mutant,
        sides: &mut [Side; 2],
        places: &[usize],
    ) -> Result<Vec<[Step; 2]>> {
        let run = |sides: &mut [Side; 2]| run(sides, places, mutant.switch);
        Ok(apart::with_mutant(mutant, (&self.target, self.top), (sides, |it| it), run)?
            .unwrap_or_default())
    }

    fn build(&self, bodies: &[String]) -> Result<([Side; 2], BTreeSet<usize>)> {
        let (harness, rejected) = of_bodies(&self.target, bodies)?;
        let orders = Orders { watched: self.watched.clone(), ..Orders::default() };
        let side = || Side::new(harness.clone(), self.top, orders.clone(), self.is_sandboxed);
        Ok(([side()?, side()?], rejected))
    }
}

/// How each of those bodies ends, on the original and with that mutant. Some of the last may be lacking.
fn run(sides: &mut [Side; 2], places: &[usize], mutant: u64) -> Result<Vec<[Step; 2]>> {
    let program = |&at: &usize| {
        let mut out = Writer::default();
        for call in [Some(at), None] {
            let (dropped, needed) = Default::default();
            Instruction {
                call,
                is_observed: false,
                drains: false,
                wanted: 0,
                dropped,
                needed,
                arguments: &[],
            }
            .write(&mut out);
        }
        out.0
    };
    let programs: Vec<_> = places.iter().map(program).collect();
    sides[NEW].orders.mutant = mutant;
    let transcripts = runner::run(
        sides,
        &Vec::from_iter(programs.iter().map(|it| (&it[..], [LIMITS; 2]))),
        false,
    )?;
    if children::interrupted() {
        return Err(Error::Interrupted);
    }
    Ok(transcripts.into_iter().map(|both| both.map(|mut it| it.steps.swap_remove(0).0)).collect())
}

/// Each is the one that catches most of what is left, and of those the shortest.
fn fewest(mut checks: Vec<Check>) -> Vec<Check> {
    let mut chosen = Vec::new();
    loop {
        checks.retain(|it| !it.catches.is_empty());
        let worth =
            |&at: &usize| (checks[at].catches.len(), Reverse(checks[at].statements.concat().len()));
        let Some(best) = (0..checks.len()).max_by_key(worth) else { return chosen };
        let best = checks.swap_remove(best);
        checks.iter_mut().for_each(|it| it.catches.retain(|id| !best.catches.contains(id)));
        chosen.push(best);
    }
}
