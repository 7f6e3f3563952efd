//! A critique's rounds, and all of its claims. The open ones are among the findings as well.

use oracle_core::__cli::shortened;

use super::evidence::MAX_TEXT;
use super::tables::{Entry, Table, Tone};
use crate::report::critique::{Claim, Critique, Round};

pub fn table(critique: &Critique) -> Table {
    let rounds = critique.rounds.iter().map(Round::summary).map(|summary| ("round", summary));
    let trend = critique.is_not_falling().then(|| ("warning", Critique::NOT_FALLING.to_owned()));
    Table {
        title: "Critique",
        about: "A model may claim, and only a run may verify.".into(),
        facts: rounds.chain(trend).collect(),
        entries: critique.claims.iter().map(claim).collect(),
    }
}

fn claim(claim: &Claim) -> Entry {
    let facts = [
        ("because", Some(claim.measurement.why.clone())),
        ("command", claim.measurement.command.clone()),
        ("patch", claim.measurement.patch.clone()),
        ("settled", claim.settled.as_ref().map(ToString::to_string)),
    ];
    let shown = |(label, fact): (_, Option<String>)| Some((label, shortened(&fact?, MAX_TEXT)));
    Entry {
        outcome: claim.measurement.label.to_string(),
        tone: match claim.settled {
            Some(_) => Tone::Plain,
            None if claim.is_finding() => Tone::Bad,
            None => Tone::Unsure,
        },
        title: format!("claim {}: {}", claim.id, shortened(&claim.statement.text, 200)),
        remark: format!(
            "{}, {}",
            claim.role,
            if claim.settled.is_some() { "settled" } else { "open" }
        ),
        facts: facts.into_iter().filter_map(shown).collect(),
        ..Entry::default()
    }
}
