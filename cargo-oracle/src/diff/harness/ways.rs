//! The code that makes or changes a value of one of the library's types.

use crate::diff::api::{Form, Function, Own, Ty, Variant};

/// A constructor, a variant, or a method that changes a value.
pub struct Way {
    pub name: String,
    pub parameters: [Vec<Ty>; 2],
    /// For each version, with `@` for each argument. That of a method is a statement on `value`.
    pub code: [String; 2],
    /// With `@` for each argument.
    pub shown: String,
}

/// `Point { x: @, y: @ }`, if both versions have the variant with these fields.
pub fn literal(types: [&Own; 2], new: &Variant) -> Option<Way> {
    let old = types[0]
        .variants
        .iter()
        .find(|old| old.name == new.name && old.fields.len() == new.fields.len())?;
    let in_order = new.fields.iter().map(|(name, _)| {
        old.fields.iter().find(|field| field.0 == *name).map(|field| field.1.clone())
    });
    let parameters = [
        in_order.collect::<Option<_>>()?,
        new.fields.iter().map(|field| field.1.clone()).collect(),
    ];
    let variant = if new.name.is_empty() { String::new() } else { format!("::{}", new.name) };
    let fields =
        new.fields.iter().map(|(name, _)| format!("{name}: @")).collect::<Vec<_>>().join(", ");
    let shown = match new.fields.first() {
        None => String::new(),
        Some((first, _)) if first == "0" => format!("({})", vec!["@"; new.fields.len()].join(", ")),
        Some(_) => format!(" {{ {fields} }}"),
    };
    let code = types.map(|own| format!("{}{variant} {{ {fields} }}", own.path));
    Some(Way {
        name: variant.clone(),
        parameters,
        code,
        shown: format!("{}{variant}{shown}", types[1].name),
    })
}

fn call(function: &Function, receiver: &str) -> String {
    let arguments = "@, ".repeat(function.parameters.len() - usize::from(function.has_receiver));
    if function.form == Form::Constant {
        function.path.clone()
    } else {
        format!("{}({receiver}{arguments})", function.path)
    }
}

/// The expression that gets `this` out of what a call returns.
fn returned(this: &Ty, function: &Function, call: String) -> Option<String> {
    match &function.output {
        output if output == this => Some(call),
        Ty::Standard(name, parts)
            if parts[0] == *this && matches!(name.as_str(), "Option" | "Result") =>
        {
            Some(format!("revisions::made({call})"))
        }
        _ => None,
    }
}

pub fn constructor(this: &Ty, function: &Function) -> Option<String> {
    returned(this, function, call(function, "")).filter(|_| !function.has_receiver)
}

pub fn step(this: &Ty, function: &Function) -> Option<String> {
    match &function
        .parameters
        .first()
        .filter(|_| function.has_receiver && function.form == Form::Call)?
        .1
    {
        Ty::Reference { to, is_mutable: true } if **to == *this => {
            Some(format!("let _ = {};", call(function, "&mut value, ")))
        }
        receiver if receiver == this => returned(this, function, call(function, "value, "))
            .map(|next| format!("value = {next};")),
        _ => None,
    }
}
