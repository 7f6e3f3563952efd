//! The file in which a loop's rounds and claims last from one run to the next.

use std::fs::File;
use std::path::{self, Path, PathBuf};

use oracle_core::__cli::{decode_text, write_atomically};
use serde::{Deserialize, Serialize};

use crate::cargo::{self, Workspace};
use crate::error::{BadFile, Error, Result};
use crate::project::git::Git;
use crate::report::critique::{Claim, Critique, SettledBy, Settlement};
use crate::system::digest::digest;
use crate::system::files::read_if_there;

const VERSION: u64 = 1;
const MAX_MEBIBYTES: u64 = 256;

pub struct Record {
    pub path: PathBuf,
    pub critique: Critique,
    _lock: File,
}

#[derive(Serialize, Deserialize)]
struct RecordFile<Content> {
    version: Option<u64>,
    #[serde(flatten)]
    critique: Content,
}

impl Record {
    /// It is empty if there is no file yet. Another run of the same loop waits for this one.
    pub fn open(workspace: &Workspace, file: Option<&Path>) -> Result<Self> {
        let folder = workspace.oracle_dir().join("critique");
        let path = match file {
            Some(path) => path::absolute(path).map_err(Error::io("find", path))?,
            None => {
                let branch = Git::new(&workspace.root)?.run(&["branch", "--show-current"])?;
                // Several workspaces may share a target folder.
                let key = digest([&workspace.root.to_string_lossy(), branch.trim()]) as u32;
                folder.join(format!("rounds-{key:08x}.json"))
            }
        };
        let key = digest([&*path.to_string_lossy()]);
        let lock = cargo::lock(&folder.join(format!("locks/{key:016x}")))?;
        let read = read_if_there(&path, MAX_MEBIBYTES).and_then(|it| it.map(parse).transpose());
        let read = read.map_err(|why| match why {
            BadFile::Io(error) => Error::io("read", &path)(error),
            why => Error::Usage(format!(
                "{}; restore the file, or delete it to start again",
                why.at(&path)
            )),
        });
        let mut critique = read?.unwrap_or_default();
        critique.record = workspace.shown(&path);
        Ok(Self { path, critique, _lock: lock })
    }

    pub fn save(&self) -> Result<()> {
        self.save_as(self.path.clone())
    }

    fn save_as(&self, path: PathBuf) -> Result<()> {
        let document = RecordFile { version: Some(VERSION), critique: &self.critique };
        let text = serde_json::to_string_pretty(&document).expect("every key is a string");
        write_atomically(&path, &(text + "\n")).map_err(Error::io("write", &path))
    }

    /// Where the loop before this one is.
    pub fn previous(&self) -> PathBuf {
        self.path.with_extension("previous.json")
    }

    /// Sets the rounds aside. What is pending stays open, and what somebody has retracted
    /// stays so while the base is the same.
    pub fn restart(&mut self, base: &str) -> Result<()> {
        self.save_as(self.previous())?;
        let is_same_base = self.critique.base == base;
        let is_declared = |claim: &Claim| claim.settled.as_ref().is_some_and(|it| it.declared);
        self.critique.rounds.clear();
        self.critique.claims.retain(|it| it.is_pending() || (is_same_base && is_declared(it)));
        self.critique.claims.iter_mut().for_each(|claim| claim.round = 0);
        Ok(())
    }

    /// Records somebody's word that a claim is settled.
    pub fn settle(&mut self, id: u64, by: SettledBy, reason: &str) -> Result<()> {
        let round = self.critique.rounds.len() as u64;
        let claim = self.claim(id)?;
        let objection = match &claim.settled {
            _ if reason.trim().is_empty() => "`--reason` is empty; say why".to_owned(),
            Some(settled) => format!("claim {id} is already settled, by a {}", settled.by),
            None if claim.is_finding() && by != SettledBy::Retraction => {
                format!(
                    "claim {id} is verified, so only its probe can show a {by}; run `critique` again"
                )
            }
            None => {
                claim.settled =
                    Some(Settlement { by, round, reason: reason.into(), declared: true });
                return self.save();
            }
        };
        Err(Error::Usage(objection))
    }

    pub fn claim(&mut self, id: u64) -> Result<&mut Claim> {
        let missing = format!("there is no claim {id} in {}", self.critique.record);
        self.critique.claims.iter_mut().find(|claim| claim.id == id).ok_or(Error::Usage(missing))
    }
}

fn parse(bytes: Vec<u8>) -> Result<Critique, BadFile> {
    let text = decode_text(&bytes)?;
    // Read apart, since a later version's fields would be others.
    match serde_json::from_str::<RecordFile<()>>(&text)?.version {
        Some(VERSION) => Ok(serde_json::from_str(&text)?),
        Some(version) if version > VERSION => Err(BadFile::Newer(version.to_string())),
        _ => Err(BadFile::NoVersion(VERSION)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Verdict;

    const RECORD: &[u8] = include_bytes!("../../../tests/fixtures/v1/critique-rounds.json");

    #[test]
    fn a_record_of_version_1_loads() {
        let critique = parse(RECORD.into()).unwrap();
        assert_eq!((critique.verdict(), critique.has_ended()), (Verdict::NoGo, false));
        assert!(critique.open_findings().any(|claim| claim.measurement.case.is_some()));
        assert!(parse(br#"{"version": 2}"#.into()).err().unwrap().to_string().contains("newer"));
    }

    #[test]
    fn a_fix_after_the_blinded_pass_does_not_end_the_loop() {
        let mut critique = parse(RECORD.into()).unwrap();
        let last = critique.rounds.last_mut().unwrap();
        (last.blinded, last.complete) = (true, true);
        let number = last.number;
        let ended = [number, number + 1].map(|round| {
            let fix = Settlement { by: SettledBy::Fix, round, reason: "".into(), declared: false };
            critique.claims.iter_mut().for_each(|claim| claim.settled = Some(fix.clone()));
            critique.has_ended()
        });
        assert_eq!(ended, [true, false]);
    }
}
