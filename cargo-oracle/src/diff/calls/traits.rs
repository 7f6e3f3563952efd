//! The calls for traits whose methods no user calls directly.

use oracle_driver::support::SPECIFICATIONS;

use super::draft::{Draft, Role};
use super::shape::{Shape, form, int};
use crate::diff::api::Function;
use crate::diff::api::ty::{Bound, Ty, UNIT, last_segment};

/// The formatting traits, each with its letter.
const FORMATS: [(&str, &str); 8] = [
    ("Display", ""),
    ("Debug", "?"),
    ("LowerHex", "x"),
    ("UpperHex", "X"),
    ("Binary", "b"),
    ("Octal", "o"),
    ("LowerExp", "e"),
    ("UpperExp", "E"),
];

/// The calls by which users do meet the trait, if it is one of these.
pub fn special(
    of_trait: &Bound,
    ty: &Ty,
    spelled: &str,
    draft: &Draft,
    function: &Function,
    has_json: bool,
) -> Option<Result<Vec<Draft>, String>> {
    let with = |role, inputs: &[(&str, Ty)], output: Ty, code: &str, shown: &str| Draft {
        role,
        inputs: inputs.iter().map(|(name, ty)| ((*name).to_owned(), Ok(ty.clone()))).collect(),
        output,
        code: code.replace('$', spelled),
        shown: if shown.is_empty() { code } else { shown }.replace('$', spelled),
        ..draft.clone()
    };
    let (this, string) = (("self", ty.clone().reference(false)), Ty::named("String", []));
    let (name, method) = (of_trait.standard(), last_segment(&function.name));
    Some(Ok(
        if let Some((_, letter)) =
            FORMATS.iter().find(|it| it.0 == name && of_trait.path.starts_with("std::fmt"))
        {
            let flags = |(at, flags): (usize, &&str)| {
                let (width, shown) = (
                    if flags.contains("w$") { "@" } else { "0" },
                    format!("\"{{:{}{letter}}}\"", flags.replace("w$", "@")),
                );
                form(
                    &format!("({at}, {width})"),
                    &shown,
                    Vec::from_iter(int("u8").filter(|_| width == "@")),
                )
            };
            let mut flagged = with(
                Role::Function,
                std::slice::from_ref(&this),
                string.clone(),
                &format!("formatted(@1, &|f| <$ as {}>::fmt(@0, f))", of_trait.path),
                "format!(@1, @0)",
            );
            flagged.inputs.push((
                "format".into(),
                Err(Shape::Choice(SPECIFICATIONS.iter().enumerate().map(flags).collect())),
            ));
            match name {
                "Display" => {
                    vec![
                        with(
                            Role::Display,
                            &[this],
                            string,
                            "format!(\"{}\", @0)",
                            "@.to_string()",
                        ),
                        flagged,
                    ]
                }
                "Debug" => [with(Role::Debug, &[this], Ty::Unknown, "@0", "format!(\"{:?}\", @0)")]
                    .into_iter()
                    .chain((!function.is_derived).then_some(flagged))
                    .collect(),
                _ => vec![flagged],
            }
        } else if (name, method) == ("Hash", "hash") {
            // A derived hash follows from how the type is built, so only which values hash alike counts.
            let state =
                "use std::hash::*; let state = BuildHasherDefault::<DefaultHasher>::default();";
            let (alike, whole) = (
                format!("{{ {state} state.hash_one(@0) == state.hash_one(@1) }}"),
                format!("{{ {state} state.hash_one(@0) }}"),
            );
            let whole = (!function.is_derived).then(|| {
                with(Role::Function, std::slice::from_ref(&this), Ty::plain("u64"), &whole, "")
            });
            whole
                .into_iter()
                .chain([with(
                    Role::Function,
                    &[this.clone(), ("other", this.1)],
                    Ty::plain("bool"),
                    &alike,
                    "",
                )])
                .collect()
        } else if name == "Drop" {
            vec![with(Role::Function, &[("self", ty.clone())], UNIT, "drop(@0)", "")]
        } else if of_trait.is("serde", "Serialize") || of_trait.is("serde", "Deserialize") {
            if !has_json {
                return Some(Err(
                    "serde's traits are compared through serde_json, which could not be fetched"
                        .into(),
                ));
            }
            let result = |ok| Ty::named("Result", [ok, UNIT]);
            match method {
                "serialize" => vec![with(
                    Role::Accessor,
                    &[this],
                    result(string),
                    "oracle_json::to_string(@0).map_err(drop)",
                    "serde_json::to_string(@0).map_err(drop)",
                )],
                _ => vec![with(
                    Role::Function,
                    &[("json", Ty::plain("str").reference(false))],
                    result(ty.clone()),
                    "oracle_json::from_str::<$>(@0).map_err(drop)",
                    "serde_json::from_str::<$>(@0).map_err(drop)",
                )],
            }
        } else if of_trait.is("arbitrary", "Arbitrary") {
            let bytes = ("bytes", Ty::Slice(Ty::plain("u8").into()).reference(false));
            let code = "<$ as arbitrary::Arbitrary>::arbitrary(&mut arbitrary::Unstructured::new(@0)).ok()";
            vec![with(Role::Function, &[bytes], Ty::named("Option", [ty.clone()]), code, "")]
        } else {
            return None;
        },
    ))
}
