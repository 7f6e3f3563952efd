//! Review by a model, which may claim, while only a run may verify.

mod account;
mod answer;
mod catalogue;
mod change;
mod critic;
mod evidence;
mod helpers;
mod keep;
mod markers;
mod packet;
mod panel;
mod probes;
mod record;
mod rounds;
mod untracked;
mod verifier;

use crate::cargo::Dependencies;
use crate::error::Result;
use crate::gate::Baseline;
use crate::project::snapshot::Snapshot;
use crate::project::tree::Tree;
use crate::report::critique::Role;
use crate::report::{Report, Verdict};
use crate::system::digest::seal;
use crate::system::file_filter::FileFilter;
use account::{account, left_out};
use change::ReviewedChange;
use critic::CriticRunner;
use packet::PacketSources;
use panel::{Panel, warn_of_blinding};
use probes::ProbeContext;
use rounds::Turn;

pub use catalogue::Catalogue;
pub use keep::keep;
pub use record::Record;

pub struct Review<'a> {
    pub baseline: &'a Baseline,
    /// The base, as it was given and as a commit.
    pub revision: &'a str,
    pub commit: String,
    /// Each role that is to be heard, with a command.
    pub critics: Vec<(Role, String)>,
    pub catalogue: Catalogue,
    /// Files that critics may see, though git does not track them.
    pub show: Option<FileFilter>,
    /// They run the same gate again in a copy.
    pub gate_flags: Vec<String>,
    pub strips: bool,
    pub is_blind: bool,
    pub restarts: bool,
    pub confines: bool,
    pub only_packet: bool,
}

impl Review<'_> {
    /// `report` is that of the gate. Gives the packet, if that is all that is wanted.
    pub fn run(self, record: &mut Record, report: &mut Report) -> Result<Option<String>> {
        let Self { baseline, revision, critics, .. } = self;
        let (workspace, settings) = (&baseline.workspace, &baseline.config.critique);
        let gate_verdict = report.verdict();
        if gate_verdict >= Verdict::Unknown {
            report.warnings.push(format!("no critic was called, since the gate is {gate_verdict}"));
            return Ok(None);
        }

        let tree = Tree::read(workspace)?;
        let mut files = Snapshot::of(workspace, &tree)?;
        let records = [record.path.clone(), record.previous()];
        records.iter().for_each(|path| files.leave_out(path));
        let change = ReviewedChange::since(&self.commit, &tree, files)?;
        let withheld = untracked::withheld(workspace, &tree, &change.new, self.show.as_ref())?;
        let blinded = change.blinded(&settings.hide, &withheld, self.strips)?;
        let holes = baseline.lock.as_ref().map(|lock| lock.holes.clone()).unwrap_or_default();
        let material =
            PacketSources::new(&blinded, report, &self.catalogue, &holes, &workspace.selection)?;
        warn_of_blinding(&blinded, &critics, report);
        let names: Vec<_> = change.old.names().chain(change.new.names()).collect();
        for pattern in FileFilter::idle(&settings.hide, &names) {
            report.warnings.push(format!("`{pattern}` in `critique.hide` matches no file to hide"));
        }
        for role in roles(baseline).iter().filter(|_| !self.only_packet) {
            let is_heard = critics.iter().any(|critic| critic.0 == *role);
            report
                .warnings
                .extend((!is_heard).then(|| format!("no critic was asked about {role}")));
        }
        let has_change = material.shows_a_change();
        if !has_change {
            let what = format!("nothing that a critic may see has changed since `{revision}`");
            report.unknown(what, "give the revision from before the change as `--base`");
            // To undo the change may be how a claim was mended.
            if self.only_packet || !record.critique.is_pending() {
                return Ok(None);
            }
        }
        let digest = |name: &String| Ok((name.clone(), seal(blinded.change.new.read(name)?)));
        let files = blinded.change.names.iter().map(digest).collect::<Result<_>>()?;
        let panel = Panel { critics, material, max_packet: settings.max_packet, files };

        let restarts = self.restarts || record.critique.has_ended();
        let is_blind = self.is_blind || restarts;
        if self.only_packet {
            let packet =
                panel.packet(panel.critics[0].0, Some(&record.critique).filter(|_| !is_blind));
            report.warnings.extend(left_out(&packet.left_out));
            return Ok(Some(packet.text));
        }
        let fits = |(role, _): &(Role, _)| panel.packet(*role, Some(&record.critique)).shows_change;
        if has_change && !panel.critics.iter().all(fits) {
            let what = "no file's diff fits in the packet, so no critic was called";
            report.unknown(what, "raise `critique.max-packet`, or review a smaller change");
            return Ok(None);
        }
        if restarts && has_change {
            record.restart(&change.commit)?;
        }
        (record.critique.base, record.critique.max_rounds) =
            (change.commit.clone(), settings.max_rounds);

        let subject = ProbeContext {
            workspace,
            change: &change,
            suites: report.suite_ids().into_iter().map(str::to_owned).collect(),
            protected: &baseline.config.gate.protected,
            gate: (self.gate_flags, gate_verdict),
            confines: self.confines,
            timeout: settings.probe_timeout,
        };
        let runner = CriticRunner {
            blinded: &blinded,
            whole: &change.new,
            dependencies: Dependencies::of(workspace)?,
            originals: [&tree.top, &workspace.target_dir],
            timeout: settings.timeout,
        };
        let earlier = record.critique.rounds.len();
        let turn = {
            let mut turn = Turn { record, panel: &panel, runner, subject: &subject, probes: None };
            if has_change { turn.run(is_blind) } else { turn.revisit() }
        };
        account(&record.critique, earlier, report);
        report.critique = Some(record.critique.clone());
        turn?;

        if let Some(path) =
            tree.first_change(workspace, |path| change.new.has(&change.new.name(path)))?
        {
            let what = format!("{path} changed during the review, so no one tree was reviewed");
            report.unknown(what, "see that no critic wrote it, and run it again");
        }
        Ok(None)
    }
}

/// Those that there is material for.
pub fn roles(baseline: &Baseline) -> &'static [Role] {
    if baseline.directive.is_some() {
        &[Role::Quality, Role::Conformance]
    } else {
        &[Role::Quality]
    }
}
