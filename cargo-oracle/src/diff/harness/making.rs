//! From a type to its seed, which oracle generates once, and from that to a value for each version.

use super::joined;
use super::seeds::{Destination, Seeds};
use crate::diff::api::{MAPS, POINTERS, SEQUENCES, Ty};

fn is(names: &[&str], name: &str) -> bool {
    names.contains(&name)
}

impl Seeds<'_> {
    /// The seed's type, or the type that there is no way to make.
    pub fn ty(&self, ty: &Ty, place: Destination) -> Result<String, String> {
        let all = |parts: &[Ty]| {
            parts.iter().map(|part| self.ty(part, place)).collect::<Result<Vec<_>, _>>().map(joined)
        };
        Ok(match ty {
            Ty::Plain(name) if name == "usize" && place == Destination::Inside => "u8".into(),
            Ty::Plain(name) => name.clone(),
            Ty::Unsized(owned) => (*owned).into(),
            Ty::Displayed => "String".into(),
            Ty::Reference { to, .. } => self.ty(to, place)?,
            Ty::Slice(item) | Ty::Iterator(item) => format!("Vec<{}>", self.ty(item, place)?),
            Ty::Array(item, length) => format!("[{}; {length}]", self.ty(item, place)?),
            Ty::Tuple(parts) => format!("({})", all(parts)?),
            Ty::Standard(name, parts) if is(&SEQUENCES, name) => {
                format!("Vec<{}>", self.ty(&parts[0], place)?)
            }
            Ty::Standard(name, parts) if is(&MAPS, name) => {
                format!("Vec<({})>", all(&parts[..parts.len().min(2)])?)
            }
            Ty::Standard(name, parts) if is(&POINTERS, name) || name == "Cow" => {
                self.ty(&parts[0], place)?
            }
            Ty::Standard(name, parts) => format!("{name}<{}>", all(parts)?),
            Ty::Own(key) => match (self.number(key), place) {
                (Some(number), Destination::Call) => format!("Seed{number}"),
                (Some(number), Destination::Inside) => format!("Box<Seed{number}>"),
                (None, _) => {
                    return Err(format!(
                        "`{key}` has no `Arbitrary`, `Deserialize`, public fields or constructor that both versions share"
                    ));
                }
            },
            Ty::Other(text) => return Err(format!("there is no way to make a `{text}`")),
        })
    }

    /// An expression for the value, from one for a reference to its seed. For `str` or a slice, it
    /// is the owned form.
    pub fn make(&self, ty: &Ty, seed: &str, version: usize) -> String {
        let make = |ty: &Ty, seed: &str| self.make(ty, seed, version);
        let each = |item: &Ty| format!("{seed}.iter().map(|it| {})", make(item, "it"));
        match ty {
            Ty::Plain(name) if name == "usize" => format!("(*{seed} as usize)"),
            Ty::Plain(_) | Ty::Unsized(_) | Ty::Displayed | Ty::Other(_) => {
                format!("Clone::clone({seed})")
            }
            Ty::Reference { to, is_mutable } => {
                // A value that is made on the way has nowhere else to live for as long as it is borrowed.
                let is_borrowed = !is_mutable && matches!(**to, Ty::Unsized(_));
                let owner = if is_borrowed {
                    seed.to_owned()
                } else {
                    format!("Box::leak(Box::new({}))", make(to, seed))
                };
                borrowed(to, &format!("(*{owner})"), *is_mutable)
            }
            Ty::Slice(item) => format!("{}.collect::<Vec<_>>()", each(item)),
            Ty::Iterator(item) => format!("{}.collect::<Vec<_>>().into_iter()", each(item)),
            Ty::Array(item, _) => format!("{seed}.each_ref().map(|it| {})", make(item, "it")),
            Ty::Tuple(parts) => format!(
                "({})",
                joined(
                    parts
                        .iter()
                        .enumerate()
                        .map(|(at, part)| make(part, &format!("(&{seed}.{at})")))
                )
            ),
            Ty::Standard(name, parts) => match (name.as_str(), &parts[0]) {
                (name, item) if is(&SEQUENCES, name) => {
                    format!("{}.collect::<{name}<_>>()", each(item))
                }
                (name, _) if is(&MAPS, name) => format!(
                    "{}.collect::<{name}<_, _>>()",
                    each(&Ty::Tuple(parts.iter().take(2).cloned().collect()))
                ),
                ("Cow", inner) => format!("Cow::Owned({})", make(inner, seed)),
                ("Option", inner) => format!("{seed}.as_ref().map(|it| {})", make(inner, "it")),
                ("Result", ok) => format!(
                    "{seed}.as_ref().map(|it| {}).map_err(|it| {})",
                    make(ok, "it"),
                    make(&parts[1], "it")
                ),
                ("Range", end) => format!(
                    "({}..{})",
                    make(end, &format!("(&{seed}.start)")),
                    make(end, &format!("(&{seed}.end)"))
                ),
                ("RangeInclusive", end) => format!(
                    "({}..={})",
                    make(end, &format!("{seed}.start()")),
                    make(end, &format!("{seed}.end()"))
                ),
                (pointer, inner @ (Ty::Unsized(_) | Ty::Slice(_))) => {
                    format!("{pointer}::from({})", make(inner, seed))
                }
                (pointer, inner) => format!("{pointer}::new({})", make(inner, seed)),
            },
            Ty::Own(key) => {
                format!("make{}_{version}({seed})", self.number(key).unwrap_or_default())
            }
        }
    }
}

/// A reference to a `ty`, from a place that holds its owned form.
pub fn borrowed(ty: &Ty, place: &str, is_mutable: bool) -> String {
    let through = if matches!(ty, Ty::Unsized(_) | Ty::Slice(_)) { "*" } else { "" };
    format!("(&{} {through}{place})", if is_mutable { "mut" } else { "" })
}
