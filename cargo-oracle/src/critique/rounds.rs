//! One turn of the loop: see what has become of the earlier findings, hear the critics, and run
//! what they claim.

use serde_json::json;

use super::answer::CriticAnswer;
use super::critic::CriticRunner;
use super::panel::Panel;
use super::probes::{ProbeContext, ProbeRun, labelled};
use super::record::Record;
use crate::error::{Error, Result};
use crate::report::critique::{
    Claim, CriticCall, Critique, Label, Measurement, ProbeKind, Role, Round, SettledBy, Settlement,
    Statement, Weight,
};
use crate::system::process::children;
use crate::system::progress::say;

/// The most probes of one answer that are run. Those beyond wait for the next run.
const MAX_PROBES: usize = 30;

pub struct Turn<'a> {
    pub record: &'a mut Record,
    pub panel: &'a Panel,
    pub runner: CriticRunner<'a>,
    pub subject: &'a ProbeContext<'a>,
    pub probes: Option<ProbeRun<'a>>,
}

impl Turn<'_> {
    /// At the ceiling, no critic is called.
    pub fn run(&mut self, is_blind: bool) -> Result<()> {
        let is_over = self.record.critique.is_at_ceiling();
        self.revisit()?;
        self.catch_up()?;
        if is_over {
            return Ok(());
        }
        self.round(is_blind)?;
        let critique = &self.record.critique;
        let needs_blinded_pass =
            critique.rounds.last().is_some_and(|it| it.complete && !it.blinded);
        if needs_blinded_pass && !critique.is_pending() {
            self.round(true)?;
        }
        Ok(())
    }

    /// A finding that was fixed is tried again too, since a later fix may have undone that.
    pub fn revisit(&mut self) -> Result<()> {
        let round = self.record.critique.rounds.len() as u64 + 1;
        for claim in self.record.critique.claims.iter_mut().filter(|claim| claim.is_finding()) {
            if claim.settled.as_ref().is_some_and(|settled| settled.declared) {
                continue;
            }
            say(&format!("trying claim {} again", claim.id));
            let now = self.subject.measure(&mut self.probes, claim)?;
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

    /// Tries what an earlier run could not, since no critic need say it twice.
    fn catch_up(&mut self) -> Result<()> {
        let Critique { rounds, claims, .. } = &self.record.critique;
        let round = rounds.len() as u64 + 1;
        let waiting = claims.iter().filter(|claim| claim.is_untried()).map(|claim| claim.id);
        for (id, is_allowed) in self.rationed(waiting.collect()) {
            let was_severe = self.record.claim(id)?.is_severe();
            self.try_claim(id, round, is_allowed)?;
            let is_severe = self.record.claim(id)?.is_severe();
            for round in self.record.critique.rounds.iter_mut().filter(|it| it.claims.contains(&id))
            {
                round.severe =
                    (round.severe + u64::from(is_severe)).saturating_sub(was_severe.into());
            }
            self.record.save()?;
        }
        Ok(())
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
            critic_calls: Vec::new(),
            claims: Vec::new(),
            severe: 0,
        });
        for ((role, critic), packet) in self.panel.critics.iter().zip(&packets) {
            say(&format!("round {number}: asking `{critic}` about {role}"));
            let (critic_call, answer) = self.runner.call(critic, packet)?;
            self.this_round().critic_calls.push(critic_call);
            let tried = self.hear(*role, answer, blinded)?;
            self.mend(*role, critic, &tried, blinded)?;
            if children::interrupted() {
                return Err(Error::Interrupted);
            }
        }
        let is_tried = !self.record.critique.claims.iter().any(Claim::is_untried);
        let round = self.this_round();
        let mut reviews =
            round.critic_calls.iter().filter(|critic_call| critic_call.mending.is_empty());
        round.complete = is_tried && reviews.all(|critic_call| critic_call.failure.is_none());
        self.record.save()
    }

    fn this_round(&mut self) -> &mut Round {
        self.record.critique.rounds.last_mut().expect("a round has begun")
    }

    /// Tells a critic why its probes could not be run, and runs what it gives in their place. A claim
    /// gets one such chance, and keeps its words and its severity.
    fn mend(&mut self, role: Role, critic: &str, tried: &[u64], blinded: bool) -> Result<()> {
        let Critique { rounds, claims, .. } = &self.record.critique;
        let asked: Vec<_> =
            rounds.iter().flat_map(|it| &it.critic_calls).flat_map(|it| &it.mending).collect();
        let is_due = |it: &&Claim| tried.contains(&it.id) && !asked.contains(&&it.id);
        let broken: Vec<_> =
            claims.iter().filter(is_due).filter(|it| it.has_broken_probe()).collect();
        if broken.is_empty() || children::interrupted() {
            return Ok(());
        }
        say(&format!("asking `{critic}` to mend the probes that could not be run"));
        let Panel { material, max_packet, .. } = self.panel;
        let packet = material.packet(role, &material.mending(&broken), *max_packet);
        let mut waiting: Vec<_> = broken.iter().map(|claim| claim.id).collect();
        let (critic_call, answer) = self.runner.call(critic, &packet)?;
        self.this_round().critic_calls.push(CriticCall { mending: waiting.clone(), ..critic_call });
        for (id, reason) in answer.retractions.into_iter().filter(|it| waiting.contains(&it.0)) {
            self.settle_unverified(id, role, SettledBy::Retraction, reason);
        }
        let (mut mended, mut others) = (Vec::new(), Vec::new());
        for statement in answer.claims {
            let claims = &mut self.record.critique.claims;
            // A probe that is known already mends nothing, and a fix is a claim of its own.
            let is_new = claims.iter().all(|it| it.statement.probe != statement.probe);
            let mends = is_new && statement.probe.is_some() && !is_fix(&statement);
            let is_meant = |it: &Claim| match statement.revisits {
                Some(id) => id == it.id,
                None => statement.text == it.statement.text,
            };
            match claims.iter_mut().find(|it| waiting.contains(&it.id) && is_meant(it)) {
                Some(claim) if mends => {
                    (claim.statement.probe, claim.settled) = (statement.probe, None);
                    claim.measurement = Measurement::untried("the run ended first");
                    waiting.retain(|id| *id != claim.id);
                    mended.push(claim.id);
                }
                Some(_) if statement.probe.is_none() => {}
                _ => others.push(statement),
            }
        }
        self.take(role, others, mended, blinded).map(drop)
    }

    /// Gives the claims that it has tried.
    fn hear(&mut self, role: Role, answer: CriticAnswer, blinded: bool) -> Result<Vec<u64>> {
        // Without notes, a critic can't know the number of an earlier claim.
        for (id, reason) in answer.retractions.into_iter().filter(|_| !blinded) {
            self.settle_unverified(id, role, SettledBy::Retraction, reason);
        }
        self.take(role, answer.claims, Vec::new(), blinded)
    }

    /// Enters the statements, and tries them after the claims that are `entered` already.
    fn take(
        &mut self,
        role: Role,
        statements: Vec<Statement>,
        mut entered: Vec<u64>,
        blinded: bool,
    ) -> Result<Vec<u64>> {
        for statement in statements {
            // The finding that a fix is for counts, whatever becomes of the fix.
            let cured = statement.outline().cures.filter(|_| is_fix(&statement));
            let finding = cured.map(|probe| Statement { probe: Some(probe), ..statement.clone() });
            let cures = finding.filter(|finding| !is_fix(finding));
            let cures = cures.map(|finding| self.enter(role, finding, None, &mut entered));
            self.enter(role, statement, cures, &mut entered);
        }
        self.count_severe();
        self.record.save()?;
        let round = self.this_round().number;
        for (id, is_allowed) in self.rationed(entered.clone()) {
            let was_run = self.try_claim(id, round, is_allowed)?;
            let revisits = self.record.claim(id)?.statement.revisits;
            if let Some(earlier) = revisits.filter(|_| was_run && !blinded) {
                let reason = format!("see claim {id}");
                self.settle_unverified(earlier, role, SettledBy::Measurement, reason);
            }
            self.count_severe();
            self.record.save()?;
        }
        Ok(entered)
    }

    /// Each of the claims, with whether it is among those that may be run.
    fn rationed(&self, ids: Vec<u64>) -> Vec<(u64, bool)> {
        let (claims, mut probes) = (&self.record.critique.claims, 0);
        let ration = |id| {
            let has_probe = claims.iter().any(|it| it.id == id && it.statement.probe.is_some());
            probes += usize::from(has_probe);
            (id, !has_probe || probes <= MAX_PROBES)
        };
        ids.into_iter().map(ration).collect()
    }

    /// Says whether the probe ran. If so, only a finding is left open.
    fn try_claim(&mut self, id: u64, round: u64, is_allowed: bool) -> Result<bool> {
        let claim = self.record.claim(id)?.clone();
        let cured = self.record.critique.claims.iter().find(|it| Some(it.id) == claim.cures);
        let measurement = match claim.cures {
            _ if !is_allowed => {
                Measurement::untried(format!("only {MAX_PROBES} probes are run at a time"))
            }
            Some(id) if cured.is_some_and(Claim::is_untried) => {
                Measurement::untried(format!("nor was claim {id}"))
            }
            Some(id) if !cured.is_some_and(Claim::is_open_finding) => {
                let is_false = cured.is_some_and(|it| it.measurement.label == Label::Contested);
                let label = if is_false { Label::Contested } else { Label::Unmeasured };
                labelled(label, format!("it is for claim {id}, which is no open finding"))
            }
            _ => {
                claim.statement.probe.iter().for_each(|_| say(&format!("trying claim {id}")));
                self.subject.measure(&mut self.probes, &claim)?
            }
        };
        let was_run = matches!(measurement.label, Label::Verified | Label::Contested);
        let (claim, reason) = (self.record.claim(id)?, measurement.why.clone());
        claim.measurement = measurement;
        if was_run && !claim.is_finding() {
            claim.settled =
                Some(Settlement { by: SettledBy::Measurement, round, reason, declared: false });
        }
        Ok(was_run)
    }

    /// Gives a claim its number, which is the old one if it is still open or somebody has settled it.
    /// Adds that to `queue` unless its label stands.
    fn enter(
        &mut self,
        role: Role,
        statement: Statement,
        cures: Option<u64>,
        queue: &mut Vec<u64>,
    ) -> u64 {
        let round = self.this_round().number;
        let claims = &mut self.record.critique.claims;
        let essence =
            |it: &Statement| it.probe.clone().unwrap_or_else(|| json!([it.text, it.file, it.line]));
        let stands =
            |it: &Claim| it.round == round || it.settled.as_ref().is_none_or(|it| it.declared);
        let mut known = claims
            .iter_mut()
            .find(|it| stands(it) && essence(&it.statement) == essence(&statement));
        // It is severe if any critic says so.
        if let Some(known) = known.as_mut().filter(|_| statement.severity == Weight::High) {
            known.statement.severity = Weight::High;
        }
        let id = match known {
            Some(known) => {
                let stands = known.is_finding() || known.settled.is_some() || known.round == round;
                queue.extend((!stands).then_some(known.id));
                known.id
            }
            None => {
                let id = claims.iter().map(|claim| claim.id).max().unwrap_or(0) + 1;
                let measurement = Measurement::untried("the run ended first");
                claims.push(Claim {
                    id,
                    round,
                    role,
                    statement,
                    measurement,
                    cures,
                    settled: None,
                });
                queue.push(id);
                id
            }
        };
        if !self.this_round().claims.contains(&id) {
            self.this_round().claims.push(id);
        }
        id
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

fn is_fix(statement: &Statement) -> bool {
    statement.outline().kind == ProbeKind::Fix
}
