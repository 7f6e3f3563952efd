//! The calls that are no functions: literals, and the uses of fields.

use oracle_core::__cli::Arrange;

use super::associated::resolved;
use super::draft::{Draft, Role, holes};
use crate::diff::api::ty::{Ty, UNIT};
use crate::diff::api::{Api, Variant};

/// A literal of a struct or a variant, and the uses of a struct's public fields.
pub fn literals(api: &Api, ty: &Ty, variant: &Variant) -> Vec<Draft> {
    let (Ty::Named(path, arguments), Some(definition)) = (ty, api.definition(ty)) else {
        return Vec::new();
    };
    let bindings = definition.bindings(arguments);
    let of_field = |ty: &Ty| resolved(api, &ty.substitute(&bindings), 0);
    let fields: Vec<_> =
        variant.fields.iter().map(|(name, ty)| (name.clone(), of_field(ty))).collect();
    let draft = |name: String, inputs: Vec<(String, Ty)>, output, code: String, shown| Draft {
        name: api.label(path) + &name,
        role: Role::Literal,
        self_type: Some(ty.clone()),
        arguments: Vec::new(),
        inputs: inputs.into_iter().map(|(name, ty)| (name, Ok(ty))).collect(),
        output,
        code,
        shown,
        is_ours: definition.is_ours,
        place: definition.place.clone(),
    };
    let mut drafts = Vec::new();
    if variant.is_whole {
        // By name, so that fields may change places.
        let mut fields = fields.clone();
        fields.arrange_by_key(|(name, _)| (name.parse::<usize>().ok(), name.clone()));
        let named = variant.fields.iter().map(|(name, _)| {
            format!("{name}: @{}", fields.iter().position(|it| it.0 == *name).unwrap_or(0))
        });
        let code = format!(
            "{}{}",
            api.spell_named(path, arguments, "::").unwrap_or_default(),
            variant.suffix()
        ) + &match (variant.is_unit, variant.is_tuple) {
            (true, _) => String::new(),
            (_, true) => format!("({})", holes(0..fields.len())),
            _ => format!(" {{ {} }}", named.collect::<Vec<_>>().join(", ")),
        };
        drafts.push(draft(variant.suffix(), fields, ty.clone(), code.clone(), code));
    }
    let holds_own = |it: &&(String, Ty)| {
        definition.is_enum && it.1.all().iter().any(|it| api.definition(it).is_some())
    };
    for (name, field) in fields.iter().filter(holds_own) {
        let pattern = match variant.is_tuple && fields.len() == 1 {
            true => "(inner)".into(),
            false => format!(" {{ {name}: inner, .. }}"),
        };
        let code = format!(
            "(match @0 {{ {path}{}{pattern} => Some(inner), _ => None }})",
            variant.suffix()
        );
        let (inputs, output) =
            (vec![("self".into(), ty.clone())], Ty::named("Option", [field.clone()]));
        drafts.push(draft(
            format!("{}.{name}", variant.suffix()),
            inputs,
            output,
            code.clone(),
            code,
        ));
    }
    for (name, field) in fields.into_iter().filter(|_| !definition.is_enum) {
        let inputs =
            vec![("self".into(), ty.clone().reference(true)), (name.clone(), field.clone())];
        drafts.push(draft(
            format!(".{name} = …"),
            inputs,
            UNIT,
            format!("@0.{name} = @1"),
            format!("@.{name} = @1"),
        ));
        if field.all().iter().any(|it| api.definition(it).is_some()) {
            let inputs = vec![("self".into(), ty.clone().reference(false))];
            drafts.push(draft(
                format!(".{name}"),
                inputs,
                field.reference(false),
                format!("&@0.{name}"),
                format!("(&@.{name})"),
            ));
        }
    }
    drafts
}
