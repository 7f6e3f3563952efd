//! What associated types come to.

use crate::diff::api::Api;
use crate::diff::api::ty::Ty;

/// An associated type of a type that has no parameters left.
pub fn associated(api: &Api, of: &Ty, name: &str, arguments: &[Ty], depth: usize) -> Ty {
    let declared = api.impls_for(of).find_map(|(block, of_trait, mut bindings)| {
        let fits = of_trait
            .arguments
            .iter()
            .zip(arguments)
            .all(|(own, given)| own.unify(given, &mut bindings));
        Some(block.associated.iter().find(|it| fits && it.0 == name)?.1.substitute(&bindings))
    });
    match (declared, of, of.standard(), name) {
        (Some(declared), ..) => resolved(api, &declared, depth),
        (_, Ty::Opaque(bounds), ..) => {
            bounds.iter().find_map(|it| it.associated(name)).cloned().unwrap_or(Ty::Unknown)
        }
        (_, _, ("Vec" | "IntoIter", [item, ..]), "Item")
        | (_, _, ("Ready", [item]), "Output")
        | (_, _, ("Box", [item]), "Target") => item.clone(),
        (_, _, ("Vec", [item, ..]), "IntoIter") => Ty::named("std::vec::IntoIter", [item.clone()]),
        (_, Ty::Plain(_), _, "Output" | "Owned") => of.clone(),
        (_, Ty::Closure { output, .. }, _, "Output") => (**output).clone(),
        _ => Ty::Unknown,
    }
}

/// With each associated type in it replaced.
pub fn resolved(api: &Api, ty: &Ty, depth: usize) -> Ty {
    match ty.map(&mut |part| resolved(api, part, depth)) {
        Ty::Associated(of, name, arguments) if depth < 8 => {
            associated(api, &of, &name, &arguments, depth + 1)
        }
        Ty::Associated(..) | Ty::Parameter(_) => Ty::Unknown,
        ty => ty,
    }
}
