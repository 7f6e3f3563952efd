//! The harness: a program with one function for each call, on one line, so that an error's line
//! says which call the compiler rejects.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use oracle_core::__cli::Arrange;

use super::call::Written;
use super::shape::{Access, Shape};
use super::show::{Showing, unknown};
use super::{Call, Plan};
use crate::cargo::traced::{self, Crate, Traced};
use crate::diff::api::ty::Ty;
use crate::diff::change::{NEW, OLD};
use crate::diff::version::{HARNESS_FILE, write_if_changed};
use crate::error::{Error, Result};
use crate::system::digest::digest;

const PRELUDE: &str = "#![allow(warnings, arithmetic_overflow, unconditional_panic)] use oracle_driver::{Context, Pointer, support::*};";
const ALLOCATOR: &str =
    "#[global_allocator] static ALLOCATOR: oracle_driver::Allocator = oracle_driver::Allocator;";
const WITH_COVERAGE: &str = "unsafe extern \"C\" { safe static oracle_coverage_1: oracle_driver::Interface; } \
    fn main() { oracle_driver::run(SHIMS, Some(&oracle_coverage_1)) }";
const WITHOUT_COVERAGE: &str = "fn main() { oracle_driver::run(SHIMS, None) }";

/// What the compiler has rejected, with its message. It is left out of both versions.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Rejected {
    /// Of the harness with nothing left out.
    digest: u64,
    pub calls: BTreeMap<usize, String>,
    types: BTreeMap<usize, String>,
    /// The types that it rejected again with nothing but their name left, which breaks a bound.
    #[serde(default)]
    nameless: BTreeSet<usize>,
}

/// One version's build, the crates that its harness may name, and the folder of that.
pub type Target<'a> = (&'a Traced<'a>, Vec<&'a Crate>, PathBuf);

impl Plan<'_> {
    /// Each round leaves out what the compiler rejects, until the rest builds.
    pub fn build(
        &self,
        targets: &[Target; 2],
        has_allocator: bool,
    ) -> Result<([PathBuf; 2], Rejected)> {
        let main = if traced::is_instrumented()? { WITH_COVERAGE } else { WITHOUT_COVERAGE };
        let head = format!("{PRELUDE} {main} {}", if has_allocator { "" } else { ALLOCATOR });
        let whole =
            digest([OLD, NEW].map(|version| self.harness(version, &head, &Rejected::default())));
        // What was rejected last time would be again, unless the library's bounds have changed.
        let (record, whole) = (
            targets[NEW].2.join("rejected.json"),
            whole ^ digest(self.apis.iter().map(|it| it.bounds_digest().to_le_bytes())),
        );
        let last = fs::read(&record).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let mut rejected = last
            .filter(|it: &Rejected| it.digest == whole)
            .unwrap_or(Rejected { digest: whole, ..Rejected::default() });
        'rounds: loop {
            let mut programs = [PathBuf::new(), PathBuf::new()];
            for version in [NEW, OLD] {
                let (build, crates, folder) = &targets[version];
                write_if_changed(
                    &folder.join(HARNESS_FILE),
                    &self.harness(version, &head, &rejected),
                )?;
                programs[version] = match build.link(crates) {
                    Err(Error::Build(message)) if rejected.add(&message, self.calls.len()) => {
                        continue 'rounds;
                    }
                    linked => linked?,
                };
            }
            write_if_changed(
                &record,
                &serde_json::to_string(&rejected).expect("its keys are numbers"),
            )?;
            return Ok((programs, rejected));
        }
    }

    /// Its first line is the head, and then come the calls and the types, by their numbers.
    fn harness(&self, version: usize, head: &str, rejected: &Rejected) -> String {
        let (api, other) = (&self.apis[version], &self.apis[1 - version]);
        let mut shown: BTreeSet<_> = self
            .calls
            .iter()
            .flat_map(|call| self.within(&call.written[version].draft.output))
            .collect();
        shown.extend(
            self.calls
                .iter()
                .flat_map(Call::variables)
                .flat_map(|(ty, _)| self.within(&self.types[ty].ty)),
        );
        let mut numbers = self.numbers.clone();
        numbers.retain(|ty, number| {
            shown.contains(number)
                && api.spell(ty).is_some()
                && api.definition(ty).is_some()
                && other.definition(ty).is_some()
        });
        let showing = Showing { version, apis: [api, other], types: &numbers };
        let names: Vec<_> =
            self.types.iter().map(|it| api.spell(&it.ty).unwrap_or_default()).collect();
        let mut observers = vec![Vec::new(); self.types.len()];
        for (at, call) in self.calls.iter().enumerate() {
            call.observes().into_iter().for_each(|ty| observers[ty].push(at));
        }
        observers.iter_mut().for_each(|all| all.arrange_by_key(|&at| self.calls[at].role));

        let mut lines = vec![head.to_owned()];
        for (at, call) in self.calls.iter().enumerate() {
            let body = (!rejected.calls.contains_key(&at))
                .then(|| self.shim(call, version, &showing, &names, &observers));
            lines.push(
                body.map(|body| format!("fn call{at}(c: &mut Context) {{ {body} }}"))
                    .unwrap_or_default(),
            );
        }
        for (at, it) in self.types.iter().enumerate() {
            let body = match rejected.types.contains_key(&at) {
                true => unknown("x"),
                false => format!(
                    "{}c.observe(Pointer::of(x), &{:?});",
                    showing.structure(&it.ty),
                    observers[at]
                ),
            };
            let is_shown = numbers.contains_key(&it.ty);
            lines.push(if rejected.nameless.contains(&at) {
                format!("fn show{at}<T: ?Sized>(x: &T, c: &mut Context) {{ {body} }}")
            } else if is_shown {
                format!("fn show{at}(x: &{}, c: &mut Context) {{ {body} }}", names[at])
            } else {
                String::new()
            });
        }
        let shims = (0..self.calls.len()).map(|at| {
            if rejected.calls.contains_key(&at) {
                "None, ".into()
            } else {
                format!("Some(call{at}), ")
            }
        });
        lines.push(format!(
            "static SHIMS: &[Option<oracle_driver::Shim>] = &[{}];\n",
            shims.collect::<String>()
        ));
        lines.join("\n")
    }

    fn shim(
        &self,
        call: &Call,
        version: usize,
        showing: &Showing,
        names: &[String],
        observers: &[Vec<usize>],
    ) -> String {
        let (written, api) = (&call.written[version], &self.apis[version]);
        let (mut before, mut code, mut after) =
            (String::new(), written.draft.code.clone(), String::new());
        for (at, ((name, ty), shape)) in
            written.draft.inputs.iter().zip(&written.shapes).enumerate()
        {
            let ty = ty.as_ref().ok();
            let annotation =
                ty.and_then(|ty| api.spell(ty)).map(|it| format!(": {it}")).unwrap_or_default();
            before += &format!("let a{at}{annotation} = {}; ", shape.code(names));
            let is_changed = |it: &Written| matches!(it.draft.inputs.get(at), Some((_, Ok(ty))) if changeable(ty).is_some());
            let (Some(to), true) = (ty.and_then(changeable), call.written.iter().all(is_changed))
            else {
                continue;
            };
            before += &match ty {
                Some(Ty::Reference { .. }) => format!("let p{at} = &raw const *a{at}; "),
                _ => format!("let p{at} = &raw const **lend(a{at}.clone()); "),
            };
            after += &match shape {
                Shape::Variable { ty, access: Access::Exclusive, .. }
                    if !showing.has_structure(to) =>
                {
                    format!("c.observe(Pointer::of(p{at}), &{:?}); ", observers[*ty])
                }
                _ => {
                    let name = &call.parameters.get(at).map_or(name, |it| &it.0);
                    format!(
                        "c.text.put({:?}); {{ let x = unsafe {{ &*p{at} }}; {} }} ",
                        format!(", leaving {name} = "),
                        showing.show(to, false)
                    )
                }
            };
        }
        for at in (0..written.shapes.len()).rev() {
            code = code.replace(&format!("@{at}"), &format!("a{at}"));
        }
        // What a result still borrows may be in no fit state to be seen.
        let is_free =
            if call.parts.iter().any(|part| part.borrows) { "!c.keeps_result()" } else { "true" };
        let (shown, keeping) = (showing.show(&written.draft.output, true), &written.keeping);
        format!(
            "{before}{{ let mut x = {code}; {{ let x = &mut x; {shown} }} {keeping} }} if {is_free} {{ {after} }}"
        )
    }
}

/// Builds a harness that has each of `bodies`, which are on one line, as a call with no arguments.
/// It is valid in any edition. Gives it with the places of those that do not compile.
pub fn of_bodies(
    (build, crates, folder): &Target,
    bodies: &[String],
) -> Result<(PathBuf, BTreeSet<usize>)> {
    let mut rejected = Rejected::default();
    loop {
        let kept = || {
            bodies.iter().enumerate().map(|it| (!rejected.calls.contains_key(&it.0)).then_some(it))
        };
        let function =
            |(at, body)| format!("fn call{at}(c: &mut oracle_driver::Context) {{ {body} }}");
        let functions: String =
            kept().map(|it| it.map(function).unwrap_or_default() + "\n").collect();
        let shims: String = kept()
            .map(|it| it.map_or("None, ".into(), |it| format!("Some(call{}), ", it.0)))
            .collect();
        let shims = format!("static SHIMS: &[Option<oracle_driver::Shim>] = &[{shims}];");
        let text = format!("#![allow(warnings)] {WITHOUT_COVERAGE} {shims}\n{functions}");
        write_if_changed(&folder.join(HARNESS_FILE), &text)?;
        match build.link(crates) {
            Err(Error::Build(message)) if rejected.add(&message, bodies.len()) => {}
            linked => return Ok((linked?, rejected.calls.into_keys().collect())),
        }
    }
}

/// What a call can change through an argument of this type.
fn changeable(ty: &Ty) -> Option<&Ty> {
    let has_cell = |ty: &Ty| {
        let name = ty.standard().0;
        name.starts_with("Atomic") || matches!(name, "Cell" | "RefCell" | "Mutex" | "RwLock")
    };
    let (to, is_mutable) = match (ty, ty.standard()) {
        (Ty::Reference { to, is_mutable, .. }, _) => (&**to, *is_mutable),
        (_, ("Rc" | "Arc", [to, ..])) => (to, false),
        _ => return None,
    };
    (!matches!(to, Ty::Closure { .. }) && (is_mutable || to.all().iter().any(has_cell)))
        .then_some(to)
}

impl Rejected {
    /// False if the compiler's errors point at nothing that is left.
    fn add(&mut self, message: &str, calls: usize) -> bool {
        let (mut headline, mut is_new) = ("", false);
        let bare: BTreeSet<_> = self.types.keys().map(|at| at + calls).collect();
        for line in message.lines() {
            if let Some((_, text)) = line.strip_prefix("error").and_then(|it| it.split_once(": ")) {
                headline = text;
            }
            let place = line
                .split_once(&format!(" {HARNESS_FILE}:"))
                .and_then(|(_, it)| it.split(':').next()?.parse::<usize>().ok());
            if let Some(at) = place.and_then(|line| line.checked_sub(2)) {
                is_new |= bare.contains(&at) && self.nameless.insert(at - calls);
                let (all, at) =
                    if at < calls { (&mut self.calls, at) } else { (&mut self.types, at - calls) };
                is_new |= !all.contains_key(&at);
                all.entry(at).or_insert_with(|| headline.to_owned());
            }
        }
        is_new
    }
}
