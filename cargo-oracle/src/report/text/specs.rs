//! Where a suite's specs differ on the output of an automatic mutant.

use oracle_core::__cli::{Page, counted, either_way};

use super::{RED, on_input, paired};
use crate::report::{Change, Disagreement, Mutation, Place, Row, Severity};

/// The same as the kind of finding, when the output is not an automatic mutant's.
const RULE: &str = "spec-disagreement";

impl Disagreement {
    fn headline(&self) -> String {
        format!("`{}` accepts a mutant's output that `{}` rejects", self.accepts, self.rejects)
    }

    fn show(&self, page: &mut Page, change: &Change) {
        page.heading(&format!("{RULE}:"), RED, &self.headline());
        page.label("suite").row(&self.witness.suite);
        page.label("at").row(&change.whereabouts());
        change.show(page);
        self.witness.show(page);
        page.label("failed").row(&format!("invariant {}", self.check));
        page.label("note").row(&either_way(&self.accepts, &self.rejects));
        self.witness.notes.iter().for_each(|note| page.row(note));
    }
}

/// For the line of the verdict.
pub fn summary(mutation: &Mutation) -> Option<String> {
    let count = mutation.disagreements().len() as u64;
    (count > 0).then(|| format!("its specs differ in {}", counted(count, "way")))
}

pub fn show(page: &mut Page, mutation: &Mutation) {
    mutation.disagreements().iter().for_each(|(change, found)| found.show(page, change));
}

pub fn rows(mutation: &Mutation) -> Vec<Row> {
    let row = |(change, found): (&Change, &Disagreement)| {
        let input = on_input(paired(&found.witness.arguments, &found.witness.inputs));
        let scenario =
            format!("{}{input}: in `{}`, {}", found.headline(), change.function, change.edit());
        let subject = format!("{}, against {}", found.check, found.accepts);
        let row =
            Row::new(Severity::Hole, RULE, scenario, either_way(&found.accepts, &found.rejects))
                .about(subject, Place::new(&change.file, change.line))
                .showing(|page| found.show(page, change));
        Row { suite: Some(found.witness.suite.clone()), ..row }
    };
    mutation.disagreements().into_iter().map(row).collect()
}
