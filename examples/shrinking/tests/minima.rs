/// `cargo run --release -p shrinking` does the same from 50 seeds.
#[test]
fn every_problem_shrinks_to_its_minimum() {
    let mut misses = Vec::new();
    for (group, problems) in shrinking::groups() {
        for problem in problems {
            let missed = problem.score(0..1).misses.into_iter();
            misses.extend(missed.map(|miss| format!("{group}: {}: {miss}", problem.name)));
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
