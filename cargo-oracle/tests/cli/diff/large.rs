//! A library with too many functions to call them all, in a workspace with one that uses it.

use super::{briefly, committed, function, named, unrun};

const MANIFEST: &str = "[dependencies]\nwide.path = \"wide\"\n[workspace]\nmembers = [\"wide\"]";

const WIDE: &str = "
pub fn next(n: u8) -> u8 { n.wrapping_add(1) }
pub fn locate(bytes: &[u8]) -> (usize, u8) { (bytes.as_ptr() as usize, next(bytes.len() as u8)) }
";

const TOP: &str = "pub fn top(n: u8) -> u8 { wide::next(n % 8) }";

#[test]
fn the_nearest_functions_are_compared_and_a_change_is_exercised_once() {
    let far = (0..2100).map(|at| format!("pub fn far_{at}() -> u8 {{ locate(&[]).1 }}\n"));
    let far: String = far.collect();
    let project = committed(
        "top",
        MANIFEST,
        &[
            ("src/lib.rs", TOP),
            ("wide/Cargo.toml", "[package]\nname = \"wide\"\nedition = \"2021\""),
            ("wide/src/lib.rs", &format!("{WIDE}{far}")),
        ],
    );
    let edited = |new: &str, more: &str| {
        project.write("wide/src/lib.rs", &(WIDE.replace("n.wrapping_add(1)", new) + &far + more));
        briefly(&project, 200, &["HEAD", "--workspace", "--format=json"])
    };

    // Only `wide` can reach the new branch, and an address is no difference.
    let same = "if n == 255 { 0 } else { n + 1 }";
    let run = edited(same, "");
    assert_eq!(function(run.exits(0), "locate")["outcome"], "same");
    let (compared, far) = (named(&run, "same").len() as u64, run.json()["far"].as_u64().unwrap());
    assert!(compared < 1000 && compared + far == 2103, "{compared} and {far}");

    // Nothing in `wide` calls the new function, which is no reason for `top` to leave it unexercised.
    project.write("src/lib.rs", &TOP.replace("next", "again"));
    let run = edited(
        "n.saturating_add(1)",
        "pub fn again(n: u8) -> u8 { if n > 9 { 0 } else { n + 1 } }",
    );
    assert!(named(run.exits(1), "diverged").contains(&"next".into()));
    assert_eq!(unrun(&run), ["again"]);
}
