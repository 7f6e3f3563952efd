//! Lets an input in only if the suite's generators can make it.

use serde_json::Value;

use crate::call::activity::Activity;
use crate::call::case::{Case, Origin};
use crate::engine::evaluate::input_maker::InputMaker;
use crate::generate::domain::{self, Exclusion, Made};
use crate::generate::{Part, Recipe, Rejection};
use crate::protocol::claims::Admission;
use crate::stateful::interface::Interface;
use crate::store::data;
use crate::store::saved::Store;
use crate::store::token::ReplayToken;
use crate::vecs::CollectVec;

/// `json` is a line of data.
pub(super) fn admit(maker: &mut InputMaker, json: &str) -> Admission {
    let outline = maker.harness.outline.clone();
    let kept = parts(maker, json).and_then(|parts| {
        let recipe = Recipe::Parts(parts.into());
        let mut input = maker.harness.subject.inputs();
        if let Err(Rejection::Broken(why)) = maker.draw(&mut *input, &recipe, false) {
            return Err(Exclusion::Unproven(why.into()));
        }
        let kept = maker.kept(&Case { index: 0, origin: Origin::Generated, recipe });
        kept.ok_or_else(|| Exclusion::Unproven("it does not read back the same".into()))
    });
    match kept {
        Ok(kept) => Admission::Inside {
            case: Store::new(outline.owner()).render(&kept, "witness", "critique", false),
            token: ReplayToken::of(&outline.id, &kept).to_string(),
        },
        Err(why) => Admission::Excluded(why),
    }
}

fn parts(maker: &InputMaker, json: &str) -> Result<Vec<Part>, Exclusion> {
    let outline = &maker.harness.outline;
    let given =
        data::values(outline.owner(), json).map_err(|why| Exclusion::Unproven(why.to_string()))?;
    if let Some(interface) = &outline.interface {
        calls(maker, interface, &given[0])?;
        return Ok(vec![Part::Sample(given[0].clone().into())]);
    }
    let mut tape = maker.harness.tape();
    // Until its turn, an argument is what its generator makes of a short run of zeros.
    let mut parts = vec![Part::Bytes([&[64], &[0; 67][..]].concat()); given.len()];
    for (position, (argument, given)) in outline.arguments.iter().zip(&given).enumerate() {
        let mut make = |part| {
            parts[position] = part;
            tape.start(&Recipe::Parts(parts.as_slice().into()), true);
            let mut input = maker.harness.subject.inputs();
            let drawn = guarded(maker, || input.draw(&mut tape));
            let argument = match drawn {
                Ok(_) => {
                    let text = maker.show(input.argument(0, position, None), false);
                    Ok(Some((text, maker.value(&*input, position))))
                }
                Err(_) if tape.argument() > position => Ok(None),
                Err(rejection) => Err(rejection),
            };
            Made { argument, trace: tape.take_trace_of(position) }
        };
        let mut part = domain::admit(argument, given, &mut make);
        if let (Err(Exclusion::Unproven(_)), [_], Some(inner)) =
            (&part, &outline.arguments[..], unwrapped(argument.name, given))
        {
            part = match domain::admit(argument, inner, &mut make) {
                Err(Exclusion::Unproven(_)) => part,
                judged => judged,
            };
        }
        parts[position] = part.map_err(|exclusion| named(argument.name, exclusion))?;
    }
    Ok(parts)
}

/// A lone argument is often given as several would be, by its name or in a list.
fn unwrapped<'a>(name: &str, given: &'a Value) -> Option<&'a Value> {
    match given {
        Value::Object(fields) if fields.len() == 1 => fields.get(name),
        Value::Array(items) if items.len() == 1 => items.first(),
        _ => None,
    }
}

fn calls(maker: &InputMaker, interface: &Interface, given: &Value) -> Result<(), Exclusion> {
    let calls = given.as_array().map_or(&[][..], Vec::as_slice);
    if let Some(steps) = interface.steps.filter(|&steps| calls.len() as u64 > steps) {
        return Err(Exclusion::Outside(format!("it has over {steps} calls")));
    }
    let mut tape = maker.harness.tape();
    // What is not in the form of a call is refused when the whole is read.
    for (name, arguments) in calls.iter().filter_map(Value::as_object).flatten() {
        let mut methods = interface.methods.iter().zip(&interface.shapes);
        let Some((method, shape)) = methods.find(|(method, _)| method.name == name) else {
            continue;
        };
        let declared = || method.parameters.iter().map(|parameter| &parameter.argument);
        let values = declared().map(|argument| {
            let missing = || Exclusion::Unproven(format!("`{name}` lacks `{}`", argument.name));
            arguments.get(argument.name).ok_or_else(missing)
        });
        let values = values.collect::<Result<Vec<_>, _>>()?;
        for (position, argument) in declared().enumerate() {
            let mut make = |part: Part| {
                let by_value = |value: &&Value| Part::Sample((*value).clone().into());
                let mut parts = values.iter().map(by_value).collect_vec();
                parts[position] = part;
                tape.traced_call(shape, parts, position);
                let argument = guarded(maker, || (method.draw)(&mut tape)).map(|call| {
                    let mut value = None;
                    let shown = (method.argument)(&*call, position, Some(&mut value));
                    Some((maker.show(shown, false), value))
                });
                Made { argument, trace: tape.take_trace_of(0) }
            };
            domain::admit(argument, values[position], &mut make)
                .map_err(|exclusion| named(name, named(argument.name, exclusion)))?;
        }
    }
    Ok(())
}

fn guarded<T>(
    maker: &InputMaker,
    draw: impl FnOnce() -> Result<T, Rejection>,
) -> Result<T, Rejection> {
    let drawn = maker.worker.heartbeat.guard(Activity::Generate, draw);
    drawn.unwrap_or_else(|thrown| Err(Rejection::Broken(thrown.describe().into())))
}

fn named(name: &str, exclusion: Exclusion) -> Exclusion {
    match exclusion {
        Exclusion::Outside(why) => Exclusion::Outside(format!("`{name}`: {why}")),
        Exclusion::Unproven(why) => Exclusion::Unproven(format!("`{name}`: {why}")),
    }
}
