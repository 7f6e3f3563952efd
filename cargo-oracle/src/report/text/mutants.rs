//! The mutants as text: first the gaps in the tests, and last those that come with an input.

use std::collections::{BTreeMap, BTreeSet};

use oracle_core::__cli::{Arrange, Page, abridged, counted, grouped, quoted, shortened};

use super::{GREEN, RED, YELLOW, alike, holes, show_inputs};
use crate::report::{
    Change, DIFFERENTIAL, Matrix, MutantReport, Mutation, Outcome, Standing, Witness,
};

/// Without `--verbose`: how many mutants of a kind are shown in full, and how many on a line each.
const HOLES_IN_FULL: usize = 20;
const OTHERS_IN_FULL: usize = 3;
const LINES: usize = 10;

const MAX_TEXT: usize = 400;

pub struct MutantPages<'a> {
    pub page: &'a mut Page,
    pub mutation: &'a Mutation,
    pub verbose: bool,
}

impl<'a> MutantPages<'a> {
    pub fn all(&mut self) {
        let mutation = self.mutation;
        if self.verbose {
            let mut mutants: Vec<_> = mutation.mutants.iter().collect();
            mutants.arrange_by_key(|mutant| mutant.outcome == Outcome::Missed);
            for mutant in mutants {
                let code = if mutant.outcome == Outcome::Caught { GREEN } else { colour(mutant) };
                mutation.show_in_full(self.page, mutant, &mutant.outcome.to_string(), code);
            }
        } else {
            let (accepted, others): (Vec<_>, Vec<_>) =
                mutation.mutants.iter().partition(|mutant| mutant.accepted.is_some());
            let open = |outcome| others.iter().copied().filter(move |it| it.outcome == outcome);
            let tame = "changed no output: they are equivalent, or the inputs are too tame";
            holes::show(self.page, mutation);
            self.unreached(open(Outcome::Unreached).collect());
            self.list("same-output:", tame, open(Outcome::SameOutput).collect());
            self.list("accepted:", "may survive, as oracle.toml says", accepted);
            let has_rules = |suite: &str| {
                mutation.matrix.iter().any(|matrix| matrix.suite == suite && matrix.has_rules())
            };
            let alone = open(Outcome::Caught).filter(|mutant| mutant.caught_by == [DIFFERENTIAL]);
            let alone =
                alone.filter(|mutant| mutant.suites.iter().any(|trial| has_rules(&trial.suite)));
            self.some_in_full("differential-only", OTHERS_IN_FULL, alone.collect());
            let missed = open(Outcome::Missed).filter(|it| !it.has_passed_tests());
            self.some_in_full("missed", HOLES_IN_FULL, missed.collect());
        }
        if let Some(unmutated) = mutation.unmutated.as_ref().filter(|it| it.lines > 0) {
            self.page.heading(
                "unmutated:",
                YELLOW,
                "nothing is known of this code, since it has no mutant",
            );
            self.rows(unmutated.items.iter().map(|it| it.on_one_line()).collect());
        }
        for matrix in mutation.matrix.iter().filter(|matrix| matrix.reached > 0) {
            self.matrix(matrix);
        }
    }

    fn rows(&mut self, rows: Vec<String>) {
        let shown = if self.verbose || rows.len() <= LINES + 1 { rows.len() } else { LINES };
        rows[..shown].iter().for_each(|row| self.page.row(row));
        if shown < rows.len() {
            self.page.row(&format!(
                "and {} more, which --verbose shows",
                grouped((rows.len() - shown) as u64)
            ));
        }
    }

    fn list(&mut self, lead: &str, what: &str, mutants: Vec<&MutantReport>) {
        self.under_heading(lead, what, &mutants, mutants.iter().map(|it| it.change.on_one_line()));
    }

    fn under_heading(
        &mut self,
        lead: &str,
        what: &str,
        mutants: &[&MutantReport],
        rows: impl Iterator<Item = String>,
    ) {
        if !mutants.is_empty() {
            let count = counted(mutants.len() as u64, "mutant");
            self.page.heading(lead, YELLOW, &format!("{count} {what}"));
            self.rows(rows.collect());
        }
    }

    /// By function, since most often a whole one is.
    fn unreached(&mut self, mutants: Vec<&'a MutantReport>) {
        if self.mutation.is_in_diff {
            return self.list("unreached:", "in changed lines that nothing ran", mutants);
        }
        let function = |mutant: &&'a MutantReport| (&mutant.change.file, &mutant.change.function);
        let reached =
            self.mutation.mutants.iter().filter(|it| !it.suites.is_empty() || it.tests > 0);
        let entered: BTreeSet<_> = reached.map(|mutant| function(&mutant)).collect();
        // A gap in a function that is under test matters most, so it comes first.
        let functions = mutants.chunk_by(|a, b| function(a) == function(b));
        let (mut gaps, mut whole): (Vec<_>, Vec<_>) =
            functions.partition(|alike| entered.contains(&function(&alike[0])));
        for functions in [&mut gaps, &mut whole] {
            functions.arrange_by_key(|alike| std::cmp::Reverse(alike.len()));
        }
        let row = |alike: &&[&MutantReport], part: &str| {
            let Change { function, .. } = &alike[0].change;
            format!("{}: {} in {part}`{function}`", alike[0].change.place(), alike.len())
        };
        let rows =
            gaps.iter().map(|it| row(it, "part of ")).chain(whole.iter().map(|it| row(it, "")));
        self.under_heading("unreached:", "in code that nothing ran", &mutants, rows);
        self.page.label("help");
        if self.mutation.matrix.is_empty() && !mutants.is_empty() {
            return self
                .page
                .row("add a test that runs this code, or narrow the run with `--file`");
        }
        if !gaps.is_empty() {
            self.page.row("for part of a function, widen the inputs: long ones take `#[len]`, and rare ones `#[matching]` or `#[with]`");
        }
        if !whole.is_empty() {
            self.page.row(
                "for a whole function, add a suite or a test that calls it, or narrow the run with `--file`",
            );
        }
    }

    /// Mutants with different witnesses come first, since each may point at another check.
    fn some_in_full(&mut self, lead: &str, most: usize, mutants: Vec<&'a MutantReport>) {
        let inputs =
            |mutant: &'a MutantReport| mutant.witness.as_ref().map(|witness| &witness.inputs);
        let (mut shown, mut rest) = (Vec::new(), Vec::new());
        for &mutant in &mutants {
            let is_new =
                mutants.len() <= most || shown.iter().all(|&known| inputs(known) != inputs(mutant));
            if is_new && shown.len() < most { shown.push(mutant) } else { rest.push(mutant) }
        }
        for mutant in shown {
            self.mutation.show_in_full(self.page, mutant, lead, colour(mutant));
        }
        self.list(&format!("{lead}:"), "besides those", rest);
    }

    fn matrix(&mut self, matrix: &Matrix) {
        let share = |caught: u64| format!("{} of {}", grouped(caught), grouped(matrix.changed));
        self.page.heading(
            "checks:",
            GREEN,
            &format!(
                "{} caught {} mutants that change an output",
                matrix.suite,
                share(matrix.caught)
            ),
        );
        let rows = matrix.checks.iter().map(|check| {
            let score = match (check.caught, check.alone) {
                (0, _) => "caught nothing".to_owned(),
                (caught, alone) if alone > 0 && matrix.checks.len() > 1 => {
                    format!("{}, and {} that no other rule did", grouped(caught), grouped(alone))
                }
                (caught, _) => grouped(caught),
            };
            (check.name.clone(), score)
        });
        self.page.label("caught").table(&rows.collect::<Vec<_>>(), "  ");
        if matrix.compares() && matrix.changed > 0 {
            let (caught, percent) = (
                matrix.caught_without_differential,
                100 * matrix.caught_without_differential / matrix.changed,
            );
            self.page.label("alone").row(&if matrix.has_rules() {
                format!(
                    "without comparing the implementations, the other checks catch {} ({percent}%)",
                    share(caught)
                )
            } else {
                "there is no other check, for where the implementations are wrong alike".to_owned()
            });
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for shared in self.mutation.shared.iter().filter(|shared| shared.suite == matrix.suite) {
            let row = format!("{}:{} `{}`", shared.file, shared.line, shared.function);
            groups.entry(&shared.implementations).or_default().push(row);
        }
        for (group, rows) in groups {
            let blind = format!(
                "comparing them can't find a bug in the code that {} share:",
                quoted(group)
            );
            self.page.label("shared").row(&blind);
            self.rows(rows);
        }
    }
}

fn colour(mutant: &MutantReport) -> u8 {
    if mutant.outcome == Outcome::Missed { RED } else { YELLOW }
}

impl Mutation {
    pub fn show_in_full(&self, page: &mut Page, mutant: &MutantReport, lead: &str, code: u8) {
        page.heading(&format!("{lead}:"), code, &mutant.change.whereabouts());
        mutant.change.show(page);
        mutant.witness.iter().for_each(|witness| witness.show(page));
        mutant.call.iter().for_each(|call| call.show(page, ["was", "now"]));
        mutant.written_test.iter().for_each(|test| page.label("written").row(test));
        if !mutant.caught_by.is_empty() {
            page.label("caught").row(&format!("by {}", quoted(&mutant.caught_by)));
        }
        let accepted = mutant.accepted.as_ref().map(|reason| format!("accepted: {reason}"));
        let notes = [self.why_missed(mutant), mutant.detail.clone(), accepted];
        page.label("note");
        for note in notes.iter().flatten().chain(mutant.witness.iter().flat_map(|it| &it.notes)) {
            page.row(&shortened(note, MAX_TEXT));
        }
    }

    pub fn why_missed(&self, mutant: &MutantReport) -> Option<String> {
        let Witness { suite, waived_by, .. } =
            mutant.witness.as_ref().filter(|_| mutant.outcome == Outcome::Missed)?;
        let shared = self.shared.iter().find(|it| it.suite == *suite && it.holds(&mutant.change));
        let compares = self.matrix.iter().any(|matrix| matrix.suite == *suite && matrix.compares());
        Some(match shared {
            Some(shared) => format!(
                "{} share this code, so they are wrong alike",
                quoted(&shared.implementations)
            ),
            None if !waived_by.is_empty() => format!(
                "in {suite}, this is waived by {}; narrow that, or add an invariant",
                quoted(waived_by)
            ),
            None if compares => format!("in {suite}, the comparison or a skip lets this through"),
            None => format!("every check of {suite} holds for this output"),
        })
    }
}

impl MutantReport {
    pub fn is_known_hole(&self) -> bool {
        self.standing == Some(Standing::KnownHole) && self.outcome == Outcome::Missed
    }
}

impl Change {
    pub fn show(&self, page: &mut Page) {
        page.label("source").row(&shortened(&self.source_line, MAX_TEXT));
        let mutated = if self.mutated_line.is_empty() { "(deleted)" } else { &self.mutated_line };
        page.label("mutant").row(&shortened(mutated, MAX_TEXT));
    }
}

impl Witness {
    /// Each output as it was and as it is with the mutant, after the names of all who gave it.
    pub fn changes(&self) -> Vec<(String, (&String, &String))> {
        let changed =
            self.outputs.iter().zip(&self.original).filter(|(now, was)| now.text != **was);
        alike(changed.map(|(now, was)| (&*now.implementation, (was, &now.text))))
    }

    pub fn show(&self, page: &mut Page) {
        show_inputs(page, &self.arguments, &self.inputs, MAX_TEXT);
        for (names, (was, now)) in self.changes() {
            page.label("was").row(&format!("{names} -> {}", abridged(was, MAX_TEXT)));
            page.label("now").row(&format!("{names} -> {}", abridged(now, MAX_TEXT)));
        }
    }
}
