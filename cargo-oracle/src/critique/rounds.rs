//! One turn of the loop: see what has become of the earlier findings, hear the critics, and run
//! what they claim.

use std::collections::BTreeMap;

use serde_json::Value;

use super::answer::Answer;
use super::critic::Stage;
use super::packet::{self, Material, Packet};
use super::probes::{Prober, labelled};
use super::record::Record;
use crate::build::Result;
use crate::progress::say;
use crate::report::critique::{
    Claim, Critique, Label, Measurement, Role, Round, SettledBy, Settlement, Statement,
};

/// The most probes of one answer that are run. The claims beyond are unmeasured, and say so.
const MAX_PROBES: usize = 30;

pub struct Panel {
    pub critics: Vec<(Role, String)>,
    pub material: Material,
    pub max_packet: usize,
    /// A digest of each changed file.
    pub files: BTreeMap<String, String>,
}

pub struct Review<'a> {
    pub record: &'a mut Record,
    pub panel: &'a Panel,
    pub stage: Stage<'a>,
    pub prober: Prober<'a>,
}

impl Panel {
    /// With the notes of `earlier`, if it is given.
    pub fn packet(&self, role: Role, earlier: Option<&Critique>) -> Packet {
        let notes = earlier.map(|earlier| self.notes(role, earlier)).unwrap_or_default();
        self.material.packet(role, &notes, self.max_packet)
    }

    fn notes(&self, role: Role, earlier: &Critique) -> String {
        let Some(last) = earlier.rounds.last() else { return String::new() };
        let gone = last.files.keys().filter(|name| !self.files.contains_key(*name));
        let edited =
            self.files.keys().filter(|name| last.files.get(*name) != self.files.get(*name));
        packet::notes(earlier, role, &edited.chain(gone).map(String::as_str).collect::<Vec<_>>())
    }
}

impl Review<'_> {
    /// At the ceiling, no critic is called.
    pub fn turn(&mut self, is_blind: bool) -> Result<()> {
        let is_over = self.record.critique.is_at_ceiling();
        self.revisit()?;
        if is_over {
            return Ok(());
        }
        self.round(is_blind)?;
        let critique = &self.record.critique;
        let needs_blinded_pass =
            critique.rounds.last().is_some_and(|it| it.complete && !it.blinded);
        if needs_blinded_pass && critique.open_findings().next().is_none() {
            self.round(true)?;
        }
        Ok(())
    }

    /// A finding that was fixed is tried again too, since a later fix may have undone that.
    fn revisit(&mut self) -> Result<()> {
        let round = self.record.critique.rounds.len() as u64 + 1;
        for claim in self.record.critique.claims.iter_mut().filter(|claim| claim.is_finding()) {
            if claim.settled.as_ref().is_some_and(|settled| settled.declared) {
                continue;
            }
            say(&format!("trying claim {} again", claim.id));
            let Statement { probe, file, .. } = &claim.statement;
            let now = self.prober.measure(probe.as_ref(), file.as_deref())?;
            match now.label {
                Label::Verified => (claim.measurement, claim.settled) = (now, None),
                _ if claim.settled.is_some() => {}
                Label::Contested => {
                    let by = if now.has_passed { SettledBy::Fix } else { SettledBy::Measurement };
                    claim.settled =
                        Some(Settlement { by, round, reason: now.why, declared: false });
                }
                _ => {
                    const STALE: &str = "\nit could not be tried again, so it stays open: ";
                    let why = claim.measurement.why.split(STALE).next().unwrap_or_default();
                    claim.measurement.why = format!("{why}{STALE}{}", now.why);
                }
            }
        }
        self.record.save()
    }

    fn round(&mut self, is_blind: bool) -> Result<()> {
        let critique = &mut self.record.critique;
        let has_notes = |(role, _): &(Role, String)| !self.panel.notes(*role, critique).is_empty();
        let blinded = is_blind || !self.panel.critics.iter().any(has_notes);
        // All are made first, so that no critic hears what another has said in this round.
        let earlier = Some(&*critique).filter(|_| !blinded);
        let packets: Vec<_> =
            self.panel.critics.iter().map(|it| self.panel.packet(it.0, earlier)).collect();
        let number = critique.rounds.len() as u64 + 1;
        critique.rounds.push(Round {
            number,
            blinded,
            complete: false,
            files: self.panel.files.clone(),
            hearings: Vec::new(),
            claims: Vec::new(),
            severe: 0,
        });
        for ((role, critic), packet) in self.panel.critics.iter().zip(&packets) {
            say(&format!("round {number}: asking `{critic}` about {role}"));
            let (hearing, answer) = self.stage.call(critic, packet)?;
            self.this_round().hearings.push(hearing);
            self.record.save()?;
            self.hear(*role, answer, blinded)?;
        }
        let round = self.this_round();
        round.complete = round.hearings.iter().all(|hearing| hearing.failure.is_none());
        self.record.save()
    }

    fn this_round(&mut self) -> &mut Round {
        self.record.critique.rounds.last_mut().expect("a round has begun")
    }

    fn hear(&mut self, role: Role, answer: Answer, blinded: bool) -> Result<()> {
        // Without notes, a critic can't know the number of an earlier claim.
        for (id, reason) in answer.retractions.into_iter().filter(|_| !blinded) {
            self.settle_unverified(id, role, SettledBy::Retraction, reason);
        }
        let mut entered = Vec::new();
        for statement in answer.claims {
            // The finding that a fix is for counts, whatever becomes of the fix.
            let probe = statement.probe.as_ref().filter(|probe| probe["kind"] == "fix");
            let cured = probe.and_then(|fix| fix.get("cures")).filter(|it| it["kind"] != "fix");
            let cures =
                cured.map(|probe| Statement { probe: Some(probe.clone()), ..statement.clone() });
            let cures = cures.map(|finding| self.enter(role, finding, None, &mut entered));
            self.enter(role, statement, cures, &mut entered);
        }
        let mut probes = 0;
        for id in entered {
            let Claim { statement, cures, .. } = self.record.claim(id)?.clone();
            probes += usize::from(statement.probe.is_some());
            let cured = cures.map(|id| self.record.claim(id).cloned()).transpose()?;
            let measurement = match (&statement.probe, cured) {
                (Some(_), _) if probes > MAX_PROBES => labelled(
                    Label::Unmeasured,
                    format!("only {MAX_PROBES} probes of an answer are run"),
                ),
                (_, Some(cured)) if !cured.is_open_finding() => {
                    let is_run = cured.measurement.label != Label::Unmeasured;
                    let label = if is_run { Label::Contested } else { Label::Unmeasured };
                    labelled(
                        label,
                        format!("it is for claim {}, which is no open finding", cured.id),
                    )
                }
                (probe, _) => {
                    probe.iter().for_each(|_| say(&format!("trying claim {id}")));
                    self.prober.measure(probe.as_ref(), statement.file.as_deref())?
                }
            };
            let was_run = self.label(id, measurement)?;
            if let Some(earlier) = statement.revisits.filter(|_| was_run && !blinded) {
                self.settle_unverified(
                    earlier,
                    role,
                    SettledBy::Measurement,
                    format!("see claim {id}"),
                );
            }
            self.count_severe();
            self.record.save()?;
        }
        self.count_severe();
        Ok(())
    }

    /// Gives a claim its number, which is the old one if it is still open or somebody has settled it.
    /// Adds that to `untried` unless its label stands.
    fn enter(
        &mut self,
        role: Role,
        statement: Statement,
        cures: Option<u64>,
        untried: &mut Vec<u64>,
    ) -> u64 {
        let round = self.this_round().number;
        let claims = &mut self.record.critique.claims;
        let essence = |it: &Statement| it.probe.clone().unwrap_or_else(|| Value::from(&*it.text));
        let stands =
            |it: &Claim| it.round == round || it.settled.as_ref().is_none_or(|it| it.declared);
        let id = match claims
            .iter()
            .find(|it| stands(it) && essence(&it.statement) == essence(&statement))
        {
            Some(known)
                if known.is_finding() || known.settled.is_some() || known.round == round =>
            {
                known.id
            }
            Some(known) => {
                untried.push(known.id);
                known.id
            }
            None => {
                let id = claims.iter().map(|claim| claim.id).max().unwrap_or(0) + 1;
                let measurement = labelled(Label::Unmeasured, "the run ended before it was tried");
                claims.push(Claim {
                    id,
                    round,
                    role,
                    statement,
                    measurement,
                    cures,
                    settled: None,
                });
                untried.push(id);
                id
            }
        };
        if !self.this_round().claims.contains(&id) {
            self.this_round().claims.push(id);
        }
        id
    }

    /// Says whether the probe ran. If so, only a finding is left open.
    fn label(&mut self, id: u64, measurement: Measurement) -> Result<bool> {
        let (round, reason) = (self.this_round().number, measurement.why.clone());
        let was_run = matches!(measurement.label, Label::Verified | Label::Contested);
        let claim = self.record.claim(id)?;
        claim.measurement = measurement;
        if was_run && !claim.is_finding() {
            claim.settled =
                Some(Settlement { by: SettledBy::Measurement, round, reason, declared: false });
        }
        Ok(was_run)
    }

    /// A critic's word can't undo what a run has shown.
    fn settle_unverified(&mut self, id: u64, role: Role, by: SettledBy, reason: String) {
        let round = self.this_round().number;
        if let Ok(claim) = self.record.claim(id)
            && claim.role == role
            && !claim.is_finding()
        {
            claim.settled.get_or_insert(Settlement { by, round, reason, declared: false });
        }
    }

    fn count_severe(&mut self) {
        let Critique { rounds, claims, .. } = &mut self.record.critique;
        let round = rounds.last_mut().expect("a round has begun");
        let made = claims.iter().filter(|claim| round.claims.contains(&claim.id));
        round.severe = made.filter(|claim| claim.is_severe()).count() as u64;
    }
}
