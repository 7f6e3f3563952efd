//! Inputs that are learned from the source, from seeds and samples, and from what the code accepts.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use oracle_core::Suite;
use oracle_core::prelude::*;
use serde::{Deserialize, Serialize};
use test_support::{Package, Run};

/// Gives the package a source with these literals.
fn write_source(package: &Package, source: &str) {
    package.write("Cargo.toml", "[package]\nname = 'scratch'\n");
    package.write("src/lib.rs", source);
}

fn unsaved(package: &Package, place: usize) -> Run {
    package.suite(place).env("ORACLE_SAVE", "off").run()
}

#[derive(Arbitrary, Debug, Serialize, Deserialize)]
struct Login {
    id: u32,
    name: String,
    is_new: bool,
}

#[test]
fn a_constant_is_found_only_where_the_source_has_it() {
    #[invariant]
    fn text(text: &str) -> bool {
        text != "open sesame"
    }
    #[invariant]
    fn token(bytes: &[u8]) -> bool {
        !matches!(bytes, [b'G', b'I', b'F', b'8', b'0'..=b'9', ..])
    }
    #[invariant]
    fn negated(seed: u32, _rounds: u8) -> bool {
        seed.wrapping_add(0x5bd1_e995) != 1
    }
    #[invariant]
    fn float(x: f64) -> bool {
        x != -273.15
    }
    #[invariant]
    fn length(items: &[u16]) -> bool {
        items.len() != 2718
    }
    #[invariant]
    fn pattern(#[matching("(get|put) (/[a-z]+)+")] line: &str) -> bool {
        line != "put /secret/keys"
    }
    #[invariant]
    fn field(login: &Login) -> bool {
        login.name != "open sesame"
    }
    let built = Suite::builder("built")
        .implementation("one", |(_, bytes): &(u8, Vec<u8>)| bytes == b"open sesame")
        .invariant("shut", |_, is_open| !is_open);
    let package = Package::new([
        text_suite(),
        token_suite(),
        negated_suite(),
        float_suite(),
        length_suite(),
        pattern_suite(),
        field_suite(),
        built.build(),
    ]);
    let inputs = [
        r#""open sesame""#,
        "[71, 73, 70, 56, 48]",
        "2754483820",
        "-273.15",
        "[0, 0, 0",
        r#""put /secret/keys""#,
        r#"Login { id: 0, name: "open sesame", is_new: false }"#,
        "(0, [111, 112, 101, 110, 32, 115, 101, 115, 97, 109, 101])",
    ];
    for place in 0..inputs.len() {
        package.suite(place).env("ORACLE_CASES", "2000").run().passes();
    }
    let source = r#"const M: u32 = 0x5bd1_e995; const ZERO: f64 = 273.15; const BLOCK: usize = 2718;
        /// ```
        /// route("put /secret/keys");
        /// ```
        fn is_gif(bytes: &[u8]) -> bool { bytes.starts_with(b"GIF8") }"#;
    write_source(&package, source);
    package.write("tests/door.rs", r#"fn test() { say("open sesame") }"#);
    for (place, input) in inputs.iter().enumerate() {
        let run = unsaved(&package, place);
        let found = run.finding("invariant")["inputs"][0].as_str().unwrap();
        assert!(found.starts_with(input), "{}", run.log);
    }
}

#[test]
fn a_learned_finding_is_the_same_on_any_threads_and_outlives_the_source() {
    #[invariant]
    fn is_shut(text: &str) -> bool {
        text.strip_prefix("sesame").is_none_or(|rest| rest.parse::<u8>().is_err())
    }
    let package = Package::new([is_shut_suite()]);
    write_source(&package, r#""sesame""#);
    let on = |threads| package.env("ORACLE_THREADS", threads).env("ORACLE_SAVE", "off").run();
    let (one, many) = (on("1"), on("5"));
    assert_eq!(one.report()["findings"], many.report()["findings"]);
    assert_eq!(one.report()["inputs"], many.report()["inputs"]);

    let found = [r#"invariant is_shut("sesame0")"#];
    let token = package.run().finds(&found).finding("invariant")["token"].clone();
    write_source(&package, "");
    unsaved(&package, 0).passes();
    package.env("ORACLE_REPLAY", token.as_str().unwrap()).run().finds(&found);
    package.run().finds(&found).says("saved case");
}

/// It takes a sign where the standard library does not.
fn lax(text: &str) -> Result<Ipv4Addr, ()> {
    let octet =
        |part: &str| part.parse::<u8>().ok().filter(|_| part == "0" || !part.starts_with('0'));
    let octets: Vec<u8> = text.split('.').map(octet).collect::<Option<_>>().ok_or(())?;
    <[u8; 4]>::try_from(octets).map(Ipv4Addr::from).map_err(drop)
}

fn strict(text: &str) -> Result<Ipv4Addr, ()> {
    text.parse().map_err(drop)
}

#[test]
fn seeds_and_samples_are_varied() {
    #[differential(strict, lax)]
    fn bare(#[len(..20)] text: &str) -> Result<Ipv4Addr, ()>;
    #[differential(strict, lax)]
    fn seeded(#[seeds("192.168.0.1")] text: &str) -> Result<Ipv4Addr, ()>;
    #[differential(strict, lax, data = "real.jsonl")]
    fn sampled(text: &str) -> Result<Ipv4Addr, ()>;
    #[differential(strict, lax)]
    fn in_the_domain(
        #[seeds("192.168.0.1")]
        #[matching("[0-9.]*")]
        text: &str,
    ) -> Result<Ipv4Addr, ()>;
    let built = Suite::builder("built")
        .implementation("strict", |text: &String| strict(text))
        .implementation("lax", |text| lax(text))
        .seeds(["192.168.0.1".into()]);
    let suites =
        [bare_suite(), in_the_domain_suite(), seeded_suite(), sampled_suite(), built.build()];
    let package = Package::new(suites);
    package.write("real.jsonl", "\"192.168.0.1\"");
    unsaved(&package, 0).is_unknown("mostly-err").says("`#[seeds]`");
    unsaved(&package, 1).passes().says("from 1 seed");
    for place in 2..5 {
        let run = unsaved(&package, place);
        assert!(run.finding("divergence")["inputs"][0].as_str().unwrap().contains('+'));
    }
}

#[test]
fn one_accepted_input_does_not_make_a_pass() {
    fn only(text: &str) -> Result<u8, ()> {
        if text == "yes!" { Ok(1) } else { Err(()) }
    }
    #[differential(only, |text| only(text))]
    fn parse(#[seeds("yes!")] text: &str) -> Result<u8, ()>;
    Package::new([parse_suite()]).run().is_unknown("mostly-err");
}

#[test]
fn seeds_are_run_as_they_are_and_in_every_combination() {
    const LONG: &str = "longer than its domain";
    #[invariant(cases = 1)]
    fn prints(
        #[seeds("x", LONG)]
        #[len(..2)]
        text: &str,
        #[seeds(-7, 1 << 40)] number: i64,
        #[seeds(b"\xff")] bytes: &[u8],
        #[seeds(Some(2.5))] float: Option<f32>,
        #[seeds(Login { id: 3, name: "n".into(), is_new: true })] login: &Login,
    ) {
        println!("ran {text} {number} {bytes:?} {float:?} {}", login.id);
    }
    let run = Package::new([prints_suite()]).run();
    let pairs = [("x", -7), (LONG, -7), ("x", 1_i64 << 40), (LONG, 1 << 40)];
    let expected = pairs.map(|(text, number)| format!("{text} {number} [255] Some(2.5) 3"));
    assert_eq!(run.passes().lines_after("ran ")[1..], expected);
}

#[test]
fn seeds_are_run_with_no_generated_case() {
    #[invariant(cases = 0)]
    fn is_small(#[seeds(77_777)] n: i32) -> bool {
        n < 77_777
    }
    Package::new([is_small_suite()]).run().finds(&["invariant is_small(77777)"]);
}

#[test]
fn the_seeds_of_a_method_are_run_as_they_are() {
    /// It has no serde.
    #[derive(Arbitrary, Clone, Debug)]
    struct Weight(u8);

    #[differential(|| Keys(Vec::new(), 99), || Keys(Vec::new(), 9), cases = 0)]
    trait Cut: AsMut<Keys> {
        fn add(
            &mut self,
            #[seeds("", "longer than its domain")]
            #[len(..2)]
            key: &str,
            #[within(0..key.len())] at: usize,
            weight: Weight,
        ) {
            assert!(at < key.len(), "{}", weight.0);
            let Keys(keys, most) = self.as_mut();
            keys.push(key.chars().take(*most).collect());
        }
        fn has(
            &mut self,
            #[seeds("x", "longer than its domain")]
            #[len(..2)]
            key: String,
        ) -> bool {
            self.as_mut().0.contains(&key)
        }
    }
    struct Keys(Vec<String>, usize);
    impl AsMut<Keys> for Keys {
        fn as_mut(&mut self) -> &mut Keys {
            self
        }
    }
    impl Cut for Keys {}
    let package = Package::new([cut_suite()]);
    package.run().says(r#"state.has("longer than its domain""#).says("1 finding");
    package.run().says("saved case").finding("divergence");
}

/// A glob model that backtracks takes for ever on a few dozen stars, though it is right.
#[test]
fn no_learned_text_has_a_long_run_of_stars() {
    #[invariant(cases = 2000, threads = 1)]
    fn counts(#[len(..=200)] glob: &str) {
        // No generated text has this star.
        let runs = glob.split(|c| c != '⁂').map(|run| run.chars().count());
        println!("stars {}", runs.max().unwrap_or(0));
    }
    let package = Package::new([counts_suite()]);
    write_source(&package, r#""⁂" "a.⁂" "⁂.rs""#);
    let run = package.run();
    let runs = run.passes().lines_after("stars ").into_iter().map(|it| it.parse::<u8>().unwrap());
    let longest = runs.max().unwrap();
    assert!((2..=20).contains(&longest), "{longest}");
}

#[test]
fn a_path_in_a_field_is_known_by_its_type() {
    #[derive(Arbitrary, Debug)]
    struct Target(Option<PathBuf>);
    #[derive(Arbitrary, Debug)]
    struct Job {
        id: u32,
        output: Target,
    }
    #[invariant]
    fn path(job: &Job) -> bool {
        job.output.0.as_ref().is_none_or(|path| !path.ends_with("such/file"))
    }
    #[invariant]
    fn number(job: &Job) -> bool {
        job.id != 0x5bd1_e995
    }
    let package = Package::new([path_suite(), number_suite()]);
    write_source(&package, r#""no/such/file" 0x5bd1_e995"#);
    unsaved(&package, 0).passes();
    unsaved(&package, 1).finding("invariant");
}

#[test]
fn arguments_are_related() {
    #[invariant(threads = 1)]
    fn part(#[len(..99)] haystack: &str, #[len(..99)] needle: &str) {
        let is_varied = BTreeSet::from_iter(needle.chars()).len() > 2;
        println!("related {}", is_varied && haystack.find(needle).is_some_and(|at| at > 0));
    }
    #[invariant(threads = 1)]
    fn index(#[len(20..99)] items: &[u64], at: u64) {
        println!("related {}", (17..items.len() as u64).contains(&at));
    }
    let package = Package::new([part_suite(), index_suite()]);
    for place in 0..2 {
        let run = unsaved(&package, place);
        let learned = run.passes().lines_after("related ").split_off(10_000);
        let related = learned.iter().filter(|line| **line == "true").count();
        assert!(related * 100 > learned.len(), "{place}: {related} of {}", learned.len());
    }
}

#[test]
fn nothing_learned_names_a_file_and_a_path_learns_nothing() {
    #[invariant]
    fn text(text: &str) {
        assert!(!text.contains("precious") || !Path::new(text).exists());
        println!("ran {}", text == "no/such/file");
    }
    #[invariant]
    fn path(place: &Path, config_file: &str) {
        assert!(!place.to_string_lossy().contains("such") && !config_file.contains("such"));
    }
    #[invariant]
    fn cut(#[len(..=8)] text: &str) {
        assert_ne!(text, "precious");
    }
    #[invariant]
    fn shrunk(text: &str) -> bool {
        println!("ran {text:?}");
        !text.starts_with("precious")
    }
    let package = Package::new([text_suite(), path_suite(), cut_suite(), shrunk_suite()]);
    package.write("precious/data", "");
    write_source(&package, r#""precious/data" "precious" "precious/dat" "no/such/file""#);
    package.run().passes().says("ran true");
    package.suite(1).run().passes();
    package.suite(2).run().passes();
    let shrunk = package.suite(3).run();
    shrunk.finds(&[r#"invariant shrunk("preciousa")"#]).never_says(r#"ran "precious""#);
}

#[test]
fn a_planted_mutant_is_caught_by_a_learned_input() {
    #[suite(cases = 1000)]
    mod half {
        #[differential(|n: u32| n >> 1)]
        fn half(n: u32) -> u32 {
            n / 2
        }

        #[mutant]
        fn odd_one_out(n: u32) -> u32 {
            if n == 0xfeed_f00d { 0 } else { n / 2 }
        }
    }
    let package = Package::new([half::suite()]);
    package.run().finding("missed-mutant");
    write_source(&package, "0xfeed_f00d");
    package.run().passes();
}
