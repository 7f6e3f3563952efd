//! `cargo oracle critique keep` and `settle`, which act on the recorded claims.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::cargo::{Selection, Workspace};
use crate::critique::{self, Record};
use crate::error::Result;
use crate::report::critique::SettledBy;

#[derive(Args)]
pub struct RecordFlag {
    /// Where the rounds are recorded [default: a file for the branch, in target/oracle/critique]
    #[arg(long = "record", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

/// What it takes to find the record, for the commands that build nothing.
#[derive(Args)]
pub struct Whereabouts {
    #[command(flatten)]
    pub record: RecordFlag,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Folder for all build output
    #[arg(long, value_name = "DIRECTORY")]
    target_dir: Option<PathBuf>,
}

impl Whereabouts {
    fn workspace(&self) -> Result<Workspace> {
        let (manifest_path, target_dir) = (self.manifest_path.clone(), self.target_dir.clone());
        Workspace::load(&Selection { manifest_path, target_dir, ..Selection::default() })
    }
}

#[derive(Subcommand)]
pub enum Action {
    /// Keep confirmed claims: save a failing input, a bug that the tests must catch, or a lesson for
    /// later reviews
    Keep(Keep),
    /// Close a claim that you have dealt with, and say why
    Settle(Settle),
}

#[derive(Args)]
pub struct Keep {
    /// The numbers of the claims [default: every verified one, unless --lesson is given]
    #[arg(value_name = "CLAIM")]
    pub claims: Vec<u64>,
    /// A lesson of your own: what a critic should look for
    #[arg(long, value_name = "TEXT", requires = "class")]
    pub lesson: Option<String>,
    /// A name for that kind of mistake, in oracle-catalogue.toml
    #[arg(long, value_name = "NAME", requires = "lesson")]
    pub class: Option<String>,
    #[command(flatten)]
    pub whereabouts: Whereabouts,
}

#[derive(Args)]
pub struct Settle {
    /// The number of the claim
    #[arg(value_name = "CLAIM")]
    pub claim: u64,
    /// How it was settled. A confirmed claim can only be retracted: the next round sees a fix by itself
    #[arg(long, value_enum, default_value = "retraction")]
    pub by: SettledBy,
    /// Why. Later reports show it, and critics never see it
    #[arg(long, value_name = "TEXT")]
    pub reason: String,
    #[command(flatten)]
    pub whereabouts: Whereabouts,
}

impl Action {
    pub fn run(&self) -> Result<bool> {
        let (Self::Keep(Keep { whereabouts, .. }) | Self::Settle(Settle { whereabouts, .. })) =
            self;
        let (workspace, file) = (whereabouts.workspace()?, whereabouts.record.path.as_deref());
        match self {
            Self::Keep(Keep { claims, lesson, class, .. }) => {
                critique::keep(&workspace, file, claims, class.as_deref().zip(lesson.as_deref()))?;
            }
            Self::Settle(Settle { claim, by, reason, .. }) => {
                Record::open(&workspace, file)?.settle(*claim, *by, reason)?;
                println!("claim {claim} is settled by a {by}");
            }
        }
        Ok(true)
    }
}
