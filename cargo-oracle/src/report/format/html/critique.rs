//! A critique's rounds, all of its claims, and what each critic answered. The open claims are among
//! the findings as well.

use oracle_core::__cli::{Arrange, shortened};

use super::evidence::MAX_TEXT;
use super::tables::{Table, TableEntry, Tone};
use crate::report::critique::{Claim, CriticCall, Critique, Round};

const MAX_TITLE: usize = 200;

pub fn table(critique: &Critique) -> Table {
    let rounds = critique.rounds.iter().map(Round::summary).map(|summary| ("round", summary));
    let trend = critique.is_not_falling().then(|| ("warning", Critique::NOT_FALLING.to_owned()));
    let mut entries: Vec<_> = critique.claims.iter().map(claim).collect();
    for round in &critique.rounds {
        entries.extend(round.critic_calls.iter().map(|it| critic_call(round, it)));
    }
    entries.arrange_by_key(|entry| entry.tone);
    Table {
        title: "Critique",
        about: "A model may claim, and only a run may verify.".into(),
        facts: rounds.chain(trend).collect(),
        entries,
    }
}

fn claim(claim: &Claim) -> TableEntry {
    let text = &claim.statement.text;
    let whole = (text.len() > MAX_TITLE).then(|| ("claim", text.clone()));
    let facts = whole.into_iter().chain([("because", claim.measurement.why.clone())]);
    let settled = claim.settled.as_ref().map(|it| ("settled", it.to_string()));
    TableEntry {
        outcome: claim.measurement.label.to_string(),
        tone: match claim.settled {
            Some(_) => Tone::Plain,
            None if claim.is_finding() => Tone::Bad,
            None => Tone::Unsure,
        },
        title: format!("claim {}: {}", claim.id, shortened(text, MAX_TITLE)),
        remark: format!("{}; {}", claim.about(), claim.state()),
        facts: cut(facts.chain(claim.evidence()).chain(settled)),
        ..TableEntry::default()
    }
}

fn critic_call(round: &Round, critic_call: &CriticCall) -> TableEntry {
    let facts = [
        ("critic", critic_call.critic.clone()),
        ("because", critic_call.failure.clone().unwrap_or_default()),
        ("left out", critic_call.left_out.join("\n")),
        ("answer", critic_call.answer.clone()),
    ];
    TableEntry {
        outcome: if critic_call.failure.is_some() { "no review" } else { "answered" }.into(),
        tone: if critic_call.failure.is_some() { Tone::Unsure } else { Tone::Plain },
        title: format!("round {}: the {} critic", round.number, critic_call.role),
        facts: cut(facts.into_iter().filter(|fact| !fact.1.is_empty())),
        ..TableEntry::default()
    }
}

fn cut(facts: impl Iterator<Item = (&'static str, String)>) -> Vec<(&'static str, String)> {
    facts.map(|(label, text)| (label, shortened(&text, MAX_TEXT))).collect()
}
