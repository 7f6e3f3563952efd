//! Types for a parameter that show more of what generic code does than the simplest ones would.
//! They are the standard library's, so that a finding can be pasted into a test.

use super::shape::{Extent, Shape, built, form, int, one_of, plain_form, text};
use crate::diff::api::ty::{Bound, Ty};

const FAILING_READER: &str = "{ struct Broken; impl std::io::Read for Broken { \
    fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> { Err(std::io::ErrorKind::Other.into()) } } Broken }";
const FAILING_WRITER: &str = "{ struct Full; impl std::fmt::Write for Full { \
    fn write_str(&mut self, text: &str) -> std::fmt::Result { text.is_empty().then_some(()).ok_or(std::fmt::Error) } } Full }";

fn object(path: &str) -> Ty {
    Ty::Dyn(vec![Bound { path: path.into(), arguments: Vec::new(), associated: Vec::new() }])
}

/// Its drops are counted.
fn counted() -> Ty {
    Ty::named("std::sync::Arc", [Ty::plain("i32")])
}

/// Two of them may be equal, and yet be told apart.
fn tied() -> Ty {
    Ty::named("Box", [Ty::named("std::path::Path", [])])
}

/// It gives less than it is asked for, or fails.
fn reader() -> Ty {
    Ty::named("Box", [object("std::io::BufRead")])
}

pub fn bytes() -> Ty {
    Ty::named("Vec", [Ty::plain("u8")])
}

/// Those that meet all of these traits. A type of the library gets all its methods again for each
/// argument, so most are only for a parameter that `is_bare`, and in no such type.
pub fn meeting(traits: &[&str], is_bare: bool, counts_drops: bool) -> Vec<Ty> {
    let common = "Debug Send Sized Sync Unpin";
    let ordered = "Clone PartialEq PartialOrd";
    let meets = |own: &[&str]| {
        traits.iter().all(|it| own.iter().flat_map(|all| all.split(' ')).any(|own| own == *it))
    };
    let has = |name: &str| traits.contains(&name);
    let limited =
        Ty::named("std::io::Cursor", [Ty::named("Box", [Ty::Slice(Ty::plain("u8").into())])]);
    let all = [
        (
            counted(),
            counts_drops && meets(&[common, ordered, "Borrow Default Display Eq Hash Ord"]),
        ),
        (
            Ty::plain("f64"),
            is_bare && has("PartialOrd") && meets(&[common, ordered, "Copy Default Display"]),
        ),
        (tied(), is_bare && has("Ord") && meets(&[common, ordered, "Eq Hash Ord"])),
        (reader(), (has("Read") || has("BufRead")) && meets(&["Read BufRead Sized Unpin"])),
        (limited, has("Write") && meets(&[common, "Write Seek"])),
        (
            Ty::named("std::io::BufWriter", [bytes()]),
            is_bare && has("Write") && meets(&[common, "Write"]),
        ),
        (
            object("std::fmt::Write").reference(true),
            is_bare && has("fmt::Write") && meets(&["fmt::Write Sized"]),
        ),
    ];
    all.into_iter().filter(|it| it.1).map(|it| it.0).collect()
}

/// For those that are not made as any other type is.
pub fn shape(ty: &Ty) -> Option<Shape> {
    let bytes = || built("std::io::Cursor::new(Vec::from(@))", [text(false, Extent::Any)]);
    Some(if *ty == counted() {
        let code = "({ let value = @; c.counted(value) })";
        Shape::Choice(vec![form(code, "std::sync::Arc::new(@)", int("i32").as_slice())])
    } else if *ty == tied() {
        let paths = one_of("", &[r#""a""#, r#""a/""#, r#""b""#, r#""b/""#, r#""c""#]);
        built("Box::<std::path::Path>::from(std::path::Path::new(@))", [paths])
    } else if *ty == reader() {
        let boxed = |rest: &str| {
            format!(
                "(Box::new(std::io::BufReader::with_capacity(64, std::io::Read::chain(@, {rest}))) as Box<dyn std::io::BufRead>)"
            )
        };
        Shape::Choice(vec![
            plain_form(&boxed("@"), [bytes(), bytes()]),
            plain_form(&boxed(FAILING_READER), [bytes()]),
        ])
    } else if *ty == object("std::fmt::Write").reference(true) {
        built(&format!("(Box::leak(Box::new({FAILING_WRITER})) as &mut dyn std::fmt::Write)"), [])
    } else {
        return None;
    })
}
