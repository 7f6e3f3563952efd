//! What keeps a review from being a pass.

use std::collections::BTreeSet;

use oracle_core::__cli::{counted, listed, shortened};

use crate::report::Report;
use crate::report::critique::{Claim, Critique};
use crate::system::process::children;

pub fn left_out(parts: &[String]) -> Option<String> {
    let (count, names) = (counted(parts.len() as u64, "part"), shortened(&listed(parts), 1000));
    (!parts.is_empty()).then(|| format!("{count} did not fit in `critique.max-packet`: {names}"))
}

/// Says what keeps the rounds after the first `earlier` from being a pass.
pub fn account(critique: &Critique, earlier: usize, report: &mut Report) {
    let critic_calls = critique.rounds[earlier..].iter().flat_map(|round| &round.critic_calls);
    report.warnings.extend(
        critic_calls.clone().filter_map(|it| left_out(&it.left_out)).collect::<BTreeSet<_>>(),
    );
    // The report says that itself, and it is the cause of the rest.
    if children::interrupted() {
        return;
    }
    for critic_call in critic_calls {
        let Some(why) = &critic_call.failure else { continue };
        let critic = format!("the {} critic `{}`", critic_call.role, critic_call.critic);
        if critic_call.mending.is_empty() {
            report.unknown(
                format!("{critic} gave no review: {why}"),
                "mend its command or choose another model; `--packet` prints what it is sent",
            );
        } else {
            report.warnings.push(format!("{critic} failed when asked to mend its probes: {why}"));
        }
    }
    let untried = critique.claims.iter().filter(|claim| claim.is_untried()).count() as u64;
    if untried > 0 {
        report.unknown(
            format!("{} could not be tried", counted(untried, "claim")),
            "mend the cause that each gives, and run it again; a copy has no `.git`, ignored files or network",
        );
    }
    for Claim { id, .. } in critique.claims.iter().filter(|claim| claim.is_in_doubt()) {
        report.unknown(
            format!("claim {id} is rated high, and its probe could not be run"),
            format!("judge it yourself, and run `cargo oracle critique settle {id} --reason WHY`"),
        );
    }
    if critique.is_at_ceiling() {
        report.unknown(
            format!(
                "the loop has not ended in {}, so it needs a person",
                counted(critique.max_rounds, "round")
            ),
            "have a person judge the change and the claims; `--restart` then allows more rounds",
        );
    }
}
