//! Samples that are whole files, with the line ends that they have on another machine.

use crate::call::case::{Case, Origin};
use crate::generate::{Part, Recipe};
use crate::protocol::mutants::ProfileRequest;

/// Adds the sample's place to `with_crlf` if it is text that has one.
pub(super) fn apply(request: &ProfileRequest, case: Case, with_crlf: &mut Vec<String>) -> Case {
    let (Origin::Sample(place), Recipe::Parts(parts)) = (&case.origin, &case.recipe) else {
        return case;
    };
    let [Part::File(bytes)] = &parts[..] else { return case };
    let Some(converted) = converted(bytes, request.ending.as_bytes()) else { return case };
    with_crlf.extend(bytes.contains(&b'\r').then(|| place.to_string()));
    if request.exact.iter().any(|it| **it == **place) {
        return case;
    }
    case.with_recipe(Recipe::Parts([Part::File(converted.into())].into()))
}

/// `None` for what git takes to be binary: it has a NUL, a lone CR, or too many control characters.
fn converted(bytes: &[u8], ending: &[u8]) -> Option<Vec<u8>> {
    let (mut text, mut controls) = (Vec::new(), 0);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\r' if bytes.get(at + 1) == Some(&b'\n') => {}
            b'\r' | 0 => return None,
            b'\n' => text.extend(ending),
            _ => {
                controls +=
                    usize::from(byte.is_ascii_control() && !b"\x08\t\x0c\x1b".contains(&byte));
                text.push(byte);
            }
        }
    }
    (controls <= text.len() / 128).then_some(text)
}
