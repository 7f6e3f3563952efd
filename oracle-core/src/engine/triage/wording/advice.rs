//! Names the option that a finding may call for. Only the user knows whether the finding is a bug.

use crate::compare::only_floats_differ;
use crate::engine::evaluate::fault::Key;
use crate::engine::evaluate::harness::Harness;
use crate::engine::triage::Counterexample;
use crate::report::Output;

/// What rounding leaves in an `f64`, and in an `f32`.
const TOLERANCES: [f64; 2] = [1e-9, 1e-5];

pub(crate) fn of(harness: &Harness, found: &Counterexample) -> Option<String> {
    let (outline, outputs) = (&harness.outline, &found.evidence.outputs);
    // A mutant is meant to differ.
    if found.is_flaky || outputs.len() < 2 || harness.sides.len() > outline.implementations.len() {
        return None;
    }
    let fault = found.fault();
    match fault.key {
        Key::Divergence { .. } => {
            let (first, tolerance) = (&outputs[0].text, outline.options.tolerance);
            let is_alike = |output: &Output| {
                output.text == *first
                    || only_floats_differ(first, &output.text, tolerance.unwrap_or(0.0))
            };
            let hidden = "what is printed agrees, so look at what `Debug` leaves out or rounds";
            let is_hidden = outputs.len() == 2 && is_alike(&outputs[1]);
            of_values(outputs, tolerance.is_some()).or(is_hidden.then(|| hidden.into()))
        }
        Key::Panic { .. } if fault.caller.is_none() && !found.case.is_example() => {
            let remote = fault.panic.as_ref().and_then(|panic| panic.remote.as_ref());
            let is_panic = |side| {
                let mut keys = found.evidence.faults.iter().map(|fault| &fault.key);
                keys.any(|key| matches!(key, Key::Panic { side: it, .. } if *it == side))
            };
            let advice = if remote.is_some_and(|remote| !remote.is_exception) {
                "widen the output's type, or convert the value in the other language"
            } else if (0..outputs.len()).all(is_panic) && !outline.options.panics_agree {
                "every implementation panics: if that is meant, leave such inputs out with an attribute, or add `panics = \"agree\"`"
            } else if remote.is_some() && outputs.iter().any(|output| output.text == "None") {
                "if the exception stands for `None`, return `Result<T, _>` and add `errors = \"any\"`"
            } else {
                return None;
            };
            Some(advice.into())
        }
        _ => None,
    }
}

fn of_values(outputs: &[Output], has_tolerance: bool) -> Option<String> {
    let texts = || outputs.iter().map(|output| output.text.as_str());
    let first = texts().next()?;
    if texts().all(|text| text == first) {
        return None;
    }
    if texts().all(|text| text.starts_with("Err(")) {
        return Some("only the errors differ: if any error will do, add `errors = \"any\"`".into());
    }
    let covers = |tolerance: &f64| {
        texts().all(|text| text == first || only_floats_differ(first, text, *tolerance))
    };
    let tolerance = TOLERANCES.into_iter().find(covers).filter(|_| !has_tolerance)?;
    Some(format!("only floats differ: if that is rounding, add `tolerance = {tolerance:e}`"))
}

#[test]
fn an_option_is_named_only_where_it_would_make_the_outputs_agree() {
    let advice = |texts: &[&str], has_tolerance| {
        let output = |text: &&str| Output {
            implementation: String::new(),
            group: 0,
            differs_from: None,
            text: (*text).to_owned(),
            pretty: None,
        };
        of_values(&texts.iter().map(output).collect::<Vec<_>>(), has_tolerance).unwrap_or_default()
    };
    assert!(advice(&["[0.010000000000000002]", "[0.01]"], false).ends_with("= 1e-9`"));
    assert!(advice(&["0.3", "0.30000001", "0.3"], false).ends_with("= 1e-5`"));
    assert!(advice(&["Err(Low)", "Err(Zero)"], false).contains("errors"));
    assert_eq!(advice(&["0.3", "0.30000001"], true), "");
    for texts in [["0.3", "0.31"], ["(1, 0.3)", "(2, 0.3)"], ["Err(0)", "Ok(0)"], ["Err(0)"; 2]] {
        assert_eq!(advice(&texts, false), "");
    }
}
