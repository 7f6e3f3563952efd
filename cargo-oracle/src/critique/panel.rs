//! The critics of one run, and what each is sent.

use std::collections::BTreeMap;

use oracle_core::__cli::listed;

use super::change::Blinded;
use super::packet::{self, Packet, PacketSources};
use super::untracked;
use crate::report::Report;
use crate::report::critique::{Critique, Role};

pub struct Panel {
    pub critics: Vec<(Role, String)>,
    pub material: PacketSources,
    pub max_packet: usize,
    /// A digest of each changed file.
    pub files: BTreeMap<String, String>,
}

impl Panel {
    /// With the notes of `earlier`, if it is given.
    pub fn packet(&self, role: Role, earlier: Option<&Critique>) -> Packet {
        let notes = earlier.map(|earlier| self.notes(role, earlier)).unwrap_or_default();
        self.material.packet(role, &notes, self.max_packet)
    }

    pub fn notes(&self, role: Role, earlier: &Critique) -> String {
        let Some(last) = earlier.rounds.last() else { return String::new() };
        let gone = last.files.keys().filter(|name| !self.files.contains_key(*name));
        let edited =
            self.files.keys().filter(|name| last.files.get(*name) != self.files.get(*name));
        packet::notes(earlier, role, &edited.chain(gone).map(String::as_str).collect::<Vec<_>>())
    }
}

pub fn warn_of_blinding(blinded: &Blinded, critics: &[(Role, String)], report: &mut Report) {
    for (names, what) in [
        (&blinded.hidden, "no critic sees the change to"),
        (&blinded.unstripped, "comments are taken out of Rust only, so any are left in"),
    ] {
        report.warnings.extend((!names.is_empty()).then(|| format!("{what} {}", listed(names))));
    }
    let mut unseen = blinded.untracked.clone();
    unseen.retain(|name| !critics.iter().any(|(_, critic)| untracked::is_named(name, critic)));
    if !unseen.is_empty() {
        report.warnings.push(format!(
            "no critic sees {}, which git does not track and the compiler does not read; \
             to send a file, `git add` it or name it with `--show`",
            listed(&unseen)
        ));
    }
}
