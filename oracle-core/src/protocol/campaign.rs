//! What `cargo oracle fuzz` and a fuzz target tell one another.

use std::time::Duration;

use crate::json::Json;

/// Holds the [`CampaignOrders`].
pub const VARIABLE: &str = "ORACLE_CAMPAIGN";

#[derive(Clone, Json)]
pub struct CampaignOrders {
    /// The suite's id and root. Compiled into a fuzz crate, it has others than in its own test.
    pub suite: String,
    pub root: String,
    /// The folder for the inputs that fail.
    pub artifacts: String,
    /// The file for how many inputs were checked, and how many were run, as little-endian words.
    pub counts: Option<String>,
    /// The target is only to write the seeds in this folder, and its [`TargetHello`] beside that.
    pub seeds: Option<String>,
}

#[derive(Json)]
#[json(default)]
pub struct TargetHello {
    /// Of the implementations and the checks.
    pub names: Vec<String>,
    /// For one input, which every implementation is called on.
    pub timeout: Duration,
    /// In bytes.
    pub memory: Option<u64>,
}
