//! The `[critique]` table of `oracle.toml`.

use std::time::Duration;

use humantime::format_duration;
use serde::{Deserialize, Serialize};

use super::{Level, duration};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CritiqueSettings {
    pub critics: Vec<Critic>,
    pub max_rounds: u64,
    /// In bytes.
    pub max_packet: usize,
    #[serde(deserialize_with = "duration")]
    pub timeout: Duration,
    /// For each command that a probe runs.
    #[serde(deserialize_with = "duration")]
    pub probe_timeout: Duration,
    pub strip_comments: bool,
    /// Globs of more files that no critic sees.
    pub hide: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Critic {
    pub run: String,
    /// With none, it has every role that there is material for.
    #[serde(default)]
    pub roles: Vec<Role>,
    /// With none, it is asked at every level.
    #[serde(default)]
    pub levels: Vec<Level>,
}

/// What a critic is asked about. The two are never merged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Looks for bugs, without being told what the change is for
    Quality,
    /// Checks the change against the approved criteria in oracle-directive.toml
    Conformance,
}

display_as_in_json!(Role);

impl Critic {
    fn locked(&self) -> String {
        let roles = self.roles.iter().map(Role::to_string);
        let words: Vec<_> = roles.chain(self.levels.iter().map(Level::to_string)).collect();
        format!("[{}] {}", words.join(" "), self.run)
    }
}

impl Default for CritiqueSettings {
    fn default() -> Self {
        Self {
            critics: Vec::new(),
            max_rounds: 5,
            max_packet: 200_000,
            timeout: Duration::from_secs(15 * 60),
            probe_timeout: Duration::from_secs(15 * 60),
            strip_comments: false,
            hide: Vec::new(),
        }
    }
}

impl CritiqueSettings {
    /// Those that bear on what is reviewed and by whom, and are not as usual, for the lock.
    pub fn locked(&self) -> Vec<(&'static str, toml::Value)> {
        let values = |settings: &Self| {
            let critics = settings.critics.iter().map(Critic::locked);
            [
                ("critics", critics.collect::<Vec<_>>().into()),
                ("max-rounds", settings.max_rounds.to_string().into()),
                ("max-packet", settings.max_packet.to_string().into()),
                ("timeout", format_duration(settings.timeout).to_string().into()),
                ("probe-timeout", format_duration(settings.probe_timeout).to_string().into()),
                ("strip-comments", settings.strip_comments.into()),
                ("hide", settings.hide.clone().into()),
            ]
        };
        let usual: [(_, toml::Value); 7] = values(&Self::default());
        values(self).into_iter().filter(|setting| !usual.contains(setting)).collect()
    }
}
