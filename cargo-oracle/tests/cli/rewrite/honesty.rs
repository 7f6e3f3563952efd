//! A mutant that is switched on does just what its edit does when written into the source.

use std::fmt::Write;

use super::{OPERATORS, check, edited, library};

/// Describes all that the functions of `OPERATORS` in a module return, log and panic with.
const OBSERVE: &str = r#"
    macro_rules! observe {
        ($module:ident: $($function:ident)*) => {
            [$(observe(|a, b, log| format!("{:?}", $module::$function(a, b, log)))),*].concat()
        };
    }
    #[inline(never)]
    fn observe(call: fn(i8, i8, &mut Vec<i8>) -> String) -> String {
        let values = [-128, -3, -1, 0, 1, 2, 7, 100, 127];
        let pairs = values.into_iter().flat_map(|a| values.map(|b| (a, b)));
        pairs.map(|(a, b)| {
            let mut log = Vec::new();
            let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| call(a, b, &mut log)));
            format!("{a}, {b}: {:?} {log:?}\n", result.map_err(|thrown| thrown.downcast_ref::<&str>().copied()))
        }).collect()
    }
    fn switched(switch: u64, observe: fn() -> String) -> String {
        __oracle::arm(__oracle::Mode::Mutant(switch), u64::MAX);
        let seen = observe();
        __oracle::disarm();
        seen
    }"#;

#[test]
fn every_mutant_behaves_as_its_edit() {
    let project = library("2021", "pub mod subject; #[cfg(test)] mod compare;");
    project.write("src/subject.rs", OPERATORS);
    project.write("src/compare.rs", "");
    let run = check(&project, &["--no-run"]).passed();
    assert_eq!(run.distinct(|mutant| Some(&mutant.operator)).len(), 24);
    assert_eq!(run.distinct(|mutant| mutant.rejected.as_ref()), [""; 0]);

    let (mut copies, mut cases) = (String::new(), String::new());
    for (index, mutant) in run.mutants.iter().enumerate() {
        let edited = edited(mutant.span.clone(), &mutant.replacement);
        writeln!(copies, "mod edited_{index} {{ {edited} }}").unwrap();
        let function = mutant.function.split("::").next().unwrap().replace("noted", "logic");
        let observers =
            format!("|| observe!(subject: {function}), || observe!(edited_{index}: {function})");
        writeln!(cases, "({}, {:?}, {observers}),", mutant.switch, format!("{mutant:?}")).unwrap();
    }
    let test = format!(
        "use crate::subject; {OBSERVE} {copies}
        const CASES: &[(u64, &str, fn() -> String, fn() -> String)] = &[{cases}];
        #[test] fn compare() {{
            std::panic::set_hook(Box::new(|_| ()));
            let dishonest = CASES.iter().filter(|case| switched(case.0, case.2) != case.3());
            let dishonest: Vec<_> = dishonest.map(|case| case.1).collect();
            let visible = CASES.iter().filter(|case| case.2() != case.3()).count();
            drop(std::panic::take_hook());
            assert!(dishonest.is_empty(), \"{{dishonest:#?}}\");
            assert!(visible * 10 > CASES.len() * 8, \"only {{visible}} edits changed anything\");
        }}"
    );
    project.write("src/compare.rs", &test);
    check(&project, &[]).exits(0).says("1 passed");
}

#[test]
fn rewritten_code_reports_its_probes_and_burns_fuel() {
    let source = "
        pub fn spin(forever: bool) { while forever {} }
        pub fn descend(levels: u64) -> u64 { if levels == 0 { 0 } else { std::hint::black_box(descend(levels - 1)) } }
        #[test] fn ends() {
            use __oracle::{Mode, arm, disarm, take_reached};
            let ran_dry = |fuel, call: fn()| {
                let bracket = move || { arm(Mode::Trace, fuel); let _ = std::panic::catch_unwind(call); disarm() };
                std::thread::Builder::new().stack_size(32 << 20).spawn(bracket).unwrap().join().unwrap().ran_dry
            };
            assert!(!ran_dry(100, || spin(false)));
            let mut reached = Vec::new();
            take_reached(&mut reached);
            assert_eq!(reached.len(), 3, \"the entry, the default return and the condition\");
            assert!(ran_dry(100, || spin(true)));
            assert!(!ran_dry(u64::MAX, || { descend(1_000); }));
            assert!(ran_dry(u64::MAX, || { descend(u64::MAX); }));
        }";
    check(&library("2021", source), &[]).exits(0).says("1 passed");
}
