use std::any::type_name;

use super::Gaps;
use super::crates::{Crate, File};

const OWN: &str = r####"
use dep::{Open as Renamed, shut::{self, Shut}};
use std::collections::{self, HashMap};
/* struct Plain(Hidden); /* nested */ " */
const QUOTES: (char, &str) = ('"', r#"" struct Plain(Hidden); "#);
const N: usize = 2;

#[derive(Clone, Debug)]
pub struct Plain<'a, T: Clone = u8, const M: usize = 1> where T: Fn(u8) -> u8 {
    #[doc = "a"] pub(crate) list: Vec<(T, &'a mut [f64; N + 1])>,
    map: HashMap<String, Option<Box<Self>>, Hidden>,
    set: collections::BTreeSet<Renamed>,
    marker: std::marker::PhantomData<Hidden>,
    sized: dep::Sized<N>,
    result: Result<Shape, Meters>,
    flags: Flags,
}
#[cfg_attr(test, derive(std::fmt::Debug))]
enum Shape { Dot = 1 << 2, Line(f64, Box<Shape>), Ring { radius: Real } }
type Real = f64;
bitflags! { #[derive(Debug)] struct Flags: u8 { const A = 1 << 1; } }

#[derive(PartialEq, Serialize)]
struct Hidden { x: f64, tag: u8 }
impl Debug for Hidden {
    fn fmt(&self, f: &mut Formatter) -> Result { f.debug_struct("H").field("x", &self.x).finish_non_exhaustive() }
}
struct Spelt { x: f64, tag: u8 }
impl Debug for Spelt {
    fn fmt(&self, f: &mut Formatter) -> Result { f.debug_struct("S").field("x", &self.x).field("tag", &self.tag).finish() }
}
struct Rounds(f64);
impl Debug for Rounds { fn fmt(&self, f: &mut Formatter) -> Result { write!(f, "{:.1}", self.0) } }
#[cfg_attr(off, derive(Debug))] struct Switched(f64, u8);
#[cfg(not(off))] impl Debug for Switched { fn fmt(&self, f: &mut Formatter) -> Result { self.0.fmt(f) } }
#[derive(Serialize)] struct Redacts(f64, #[serde(with = "stars")] u8);
#[derive(Serialize)] struct Omits(f64, #[serde(skip_serializing_if = "small")] u8);
enum Alike { A, B }
impl Debug for Alike { fn fmt(&self, f: &mut Formatter) -> Result { f.write_str("A") } }

#[derive(Debug)] enum Nests { None, Some { deep: Vec<Alias> } }
type Alias = Option<Hidden>;
#[derive(Debug)] struct Imports(Shut);
#[derive(Debug)] struct ByModule(shut::Shut);
#[derive(Debug)] struct Defaults<T = Hidden>(T);
#[derive(Debug)] struct Dynamic(Box<dyn Any>);
#[derive(derive_more::Debug)] struct Skips(f64, #[debug(skip)] u8);
#[derive(Educe)] #[educe(Debug)] struct Educed(f64, #[educe(Debug(ignore))] u8);
#[derive(Serialize)] struct Both(f64, #[serde(default, skip)] u8);

macro_rules! unit { ($name:ident, $of:ty) => { #[derive(Debug)] pub struct $name($of); }; }
unit!(Meters, f64);
unit!(Wrapped, Hidden);

mod inner {
    #[derive(Debug)] struct Hidden(f64);
    #[derive(Debug)] struct Near(Hidden);
    #[derive(Debug)] struct Far(super::Hidden);
    fn test(_: [u8; 2]) { struct Near(u8); }
}
"####;

fn crates(name: &str) -> Crate {
    let file = |text, module: &[&'static str]| File::new(text, module.to_vec(), false);
    match name {
        "own" => vec![file(OWN, &[])],
        "published" => vec![File::new(OWN, Vec::new(), true)],
        "dep" => vec![
            file("pub use open::*; #[derive(Debug)] pub struct Sized<const N: usize>;", &[]),
            file("#[derive(Debug)] pub struct Open(f32);", &["open"]),
            file("pub struct Shut(f32, u8);", &["shut"]),
        ],
        _ => Vec::new(),
    }
    .leak()
}

#[test]
fn a_derived_debug_shows_everything() {
    for name in ["own::Plain<u8, 1>", "own::Spelt", "own::inner::Near", "core::option::Option<f64>"]
    {
        assert_eq!(Gaps::read(name, &crates).debug_gap, None, "{name}");
    }
}

#[test]
fn the_type_that_may_hide_something_is_named() {
    for (name, culprit) in [
        ("alloc::vec::Vec<(f64, own::Hidden)>", "`Hidden` does not"),
        ("own::Plain<own::Hidden, 1>", "`Hidden` does not"),
        ("own::Nests", "`Hidden` does not"),
        ("own::Defaults", "`Hidden` does not"),
        ("own::Wrapped", "`Hidden` does not"),
        ("own::inner::Far", "`Hidden` does not"),
        ("own::inner::test::{{closure}}::Near", "`Near` does not"),
        ("own::Imports", "`Shut` does not"),
        ("own::ByModule", "`Shut` does not"),
        ("own::Rounds", "`Rounds` does not"),
        ("own::Switched", "`Switched` does not"),
        ("own::Alike", "`Alike` does not"),
        ("own::Skips", "`Skips` does not"),
        ("own::Educed", "`Educed` does not"),
        ("own::Dynamic", "`dyn`"),
        ("gone::Plain", "the source of `Plain`"),
    ] {
        let gap = Gaps::read(name, &crates).debug_gap.unwrap_or_default();
        assert!(gap.contains(culprit), "{name}: {gap}");
    }
}

#[test]
fn serde_is_believed_unless_it_is_seen_to_skip() {
    let is_whole = |name| Gaps::read(name, &crates).serde_is_whole;
    assert!(is_whole("own::Hidden") && is_whole("gone::Hidden") && !is_whole("own::Both"));
    assert!(!is_whole("own::Redacts") && !is_whole("own::Omits"));
}

#[test]
fn a_registrys_crates_are_found_from_the_test_binary() {
    let gap = |name| super::of(name).debug_gap.as_deref();
    assert_eq!(gap(type_name::<regex_syntax::ast::ErrorKind>()), None);
    assert_eq!(gap(type_name::<serde_json::Value>()), None);
    assert_eq!(
        gap(type_name::<regex_syntax::hir::Hir>()),
        Some("`Hir` does not derive `Debug` for every field")
    );
}

#[test]
fn our_own_stand_ins_hide_nothing() {
    for name in [type_name::<crate::AnyError>(), type_name::<crate::__private::Text>()] {
        assert_eq!(Gaps::read(name, &crates).debug_gap, None, "{name}");
    }
}

#[test]
fn a_librarys_debug_is_believed_unless_it_is_seen_to_hide() {
    let has_gap = |name| Gaps::read(name, &crates).debug_gap.is_some();
    assert!(
        has_gap("published::Hidden") && has_gap("published::Skips") && has_gap("published::Educed")
    );
    assert!(!has_gap("published::Rounds"));
}
