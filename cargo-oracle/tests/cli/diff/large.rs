//! A library with too many functions to call them all.

use super::{briefly, committed, function, named, unrun};

const NEAR: &str = "
fn step(n: u8) -> u8 { n.wrapping_add(1) }
pub fn next(n: u8) -> u8 { step(n) }
pub fn first(bytes: &[u8]) -> Result<u8, usize> { bytes.first().copied().map(step).ok_or((&raw const bytes).addr()) }
pub fn last(bytes: &[u8]) -> usize { (&raw const bytes).addr() + 1 }
#[derive(Default)]
pub struct Gate(u8);
impl Gate {
    pub fn set(&mut self, limit: u8) { self.0 = limit }
    pub fn permits(&self, n: u8) -> bool { n < self.0 }
}
trait Weighed { fn weight(&self) -> u8 { 1 } }
struct Parcel;
impl Weighed for Parcel {}
pub fn postage() -> u8 { Parcel.weight() }
";

#[test]
fn the_nearest_functions_are_compared_with_all_that_shows_their_effects() {
    let far = (0..2100).map(|at| format!("pub fn far_{at}() -> u8 {{ next(0) }}\n"));
    let library = NEAR.to_owned() + &String::from_iter(far);
    let project = committed("large", "", &[("src/lib.rs", &library)]);
    let edited = |edits: &[(&str, &str)]| {
        project.write("src/lib.rs", &library);
        project.edit("src/lib.rs", "n.wrapping_add(1)", "1_u8.wrapping_add(n)");
        edits.iter().for_each(|(old, new)| project.edit("src/lib.rs", old, new));
        briefly(&project, 200, &["HEAD", "--format=json"])
    };

    let run = edited(&[]);
    assert_eq!(function(run.exits(0), "first")["outcome"], "same");
    let (compared, far) = (named(&run, "same").len() as u64, run.json()["far"].as_u64().unwrap());
    assert!(compared < 1000 && compared + far == 2102, "{compared} and {far}");

    let run = edited(&[
        ("self.0 = limit", "self.0 = limit / 2"),
        ("struct Parcel;", "struct Parcel; impl Parcel { fn weight(&self) -> u8 { 99 } }"),
        ("addr() + 1", "addr() + 4096"),
    ]);
    assert_eq!(named(run.exits(1), "diverged"), ["Gate::set", "postage"]);
    assert_eq!(unrun(&run), ["last"]);
}

#[test]
fn the_one_method_among_many_that_shows_a_changed_field_is_called() {
    let others =
        (0..200).map(|at| format!("pub fn m{at}(&mut self, n: u32) {{ self.other = n ^ {at} }}\n"));
    let library = format!(
        "#[derive(Default)] pub struct Gate {{ limit: u32, other: u32 }}
impl Gate {{
pub fn set(&mut self, limit: u32) {{ self.limit = limit }}
{}pub fn permits(&self, n: u32) -> bool {{ n < self.limit }}
}}",
        String::from_iter(others)
    );
    let project = committed("fields", "", &[("src/lib.rs", &library)]);
    project.edit("src/lib.rs", "= limit }", "= limit.saturating_add(1) }");
    let run = briefly(&project, 300, &["HEAD", "--format=json"]);
    assert_eq!(named(run.exits(1), "diverged"), ["Gate::set"]);
}
