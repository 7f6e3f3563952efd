//! Cargo's usual flags for choosing what to build.

use std::path::PathBuf;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Cargo options")]
pub struct Selection {
    /// Test this package
    #[arg(short, long, value_name = "SPEC")]
    pub package: Vec<String>,
    /// Test all packages in the workspace
    #[arg(long)]
    pub workspace: bool,
    /// Leave this package out of --workspace
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    pub exclude: Vec<String>,
    /// Test the library
    #[arg(long)]
    pub lib: bool,
    /// Test this integration test target
    #[arg(long, value_name = "NAME")]
    pub test: Vec<String>,
    /// Test all targets that have `test = true` (the default)
    #[arg(long)]
    pub tests: bool,
    /// Test this binary
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// Test all binaries
    #[arg(long)]
    pub bins: bool,
    /// Features to activate, separated by spaces or commas
    #[arg(short = 'F', long)]
    pub features: Vec<String>,
    /// Activate all features
    #[arg(long)]
    pub all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long)]
    pub no_default_features: bool,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Folder for all build output
    #[arg(long, value_name = "DIRECTORY")]
    pub target_dir: Option<PathBuf>,
    /// Do not use the network
    #[arg(long)]
    pub offline: bool,
    /// Fail rather than change Cargo.lock
    #[arg(long)]
    pub locked: bool,
    /// Both --locked and --offline
    #[arg(long)]
    pub frozen: bool,
    /// Build with the release profile (mutants have a profile of their own)
    #[arg(short, long, conflicts_with = "profile")]
    pub release: bool,
    /// Build with this profile (mutants have a profile of their own)
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Number of parallel jobs
    #[arg(short, long, value_name = "N")]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=i32::MAX as u64))]
    pub jobs: Option<usize>,
}

impl Selection {
    pub fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.jobs.unwrap_or_else(cores)
    }

    /// Each of `--features`.
    pub(super) fn named_features(&self) -> impl Iterator<Item = &str> {
        self.features.iter().flat_map(|list| list.split([' ', ','])).filter(|it| !it.is_empty())
    }

    pub(super) fn feature_flags(&self) -> Vec<String> {
        let mut flags = switches([
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
        ]);
        flags.extend(valued("--features", &self.features));
        flags
    }

    /// Those that were given.
    pub fn named_targets(&self) -> Vec<String> {
        let mut flags = switches([("--lib", self.lib), ("--bins", self.bins)]);
        flags.extend(valued("--test", &self.test).chain(valued("--bin", &self.bin)));
        flags.extend(switches([("--tests", self.tests)]));
        flags
    }

    /// Never empty, since cargo by default also builds the examples.
    pub(super) fn target_flags(&self) -> Vec<String> {
        Some(self.named_targets()).filter(|it| !it.is_empty()).unwrap_or(vec!["--tests".into()])
    }

    pub fn profile_flags(&self) -> Vec<String> {
        let mut flags = switches([("--release", self.release)]);
        flags.extend(valued("--profile", self.profile.as_slice()));
        flags
    }

    /// Those that say how to build, and not what.
    pub fn build_flags(&self) -> Vec<String> {
        [self.feature_flags(), self.profile_flags()].concat()
    }

    /// The flags that make the same choice in the root of a copy of the workspace.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = switches([("--workspace", self.workspace)]);
        flags.extend(valued("--package", &self.package).chain(valued("--exclude", &self.exclude)));
        flags.extend(self.named_targets());
        flags.extend(self.jobs.map(|jobs| format!("--jobs={jobs}")));
        [flags, self.build_flags()].concat()
    }

    /// The flags that build the tests of `package` as now, from the folder that the user is in.
    /// Unless it `is_alone`, the other packages stay, since they may turn on features.
    pub(super) fn to_rebuild(&self, package: &str, is_alone: bool) -> String {
        let mut flags = vec!["-p".to_owned(), package.to_owned()];
        if !is_alone {
            flags = switches([("--workspace", self.workspace)]);
            flags.extend(valued("--package", &self.package));
            flags.extend(valued("--exclude", &self.exclude));
        }
        let manifest = self.manifest_path.as_ref().map(|path| path.display().to_string());
        flags.extend(valued("--manifest-path", manifest.as_slice()).chain(self.build_flags()));
        let words = flags.iter().flat_map(|flag| flag.splitn(2, '='));
        words.filter_map(|word| Some(format!(" {}", shlex::try_quote(word).ok()?))).collect()
    }

    pub(super) fn is_locked(&self) -> bool {
        self.locked || self.frozen
    }

    pub(super) fn access_flags(&self) -> Vec<String> {
        switches([("--offline", self.offline || self.frozen), ("--locked", self.is_locked())])
    }
}

fn switches<const N: usize>(flags: [(&str, bool); N]) -> Vec<String> {
    flags.into_iter().filter(|&(_, set)| set).map(|(flag, _)| flag.to_owned()).collect()
}

fn valued(flag: &str, values: &[String]) -> impl Iterator<Item = String> {
    values.iter().map(move |value| format!("{flag}={value}"))
}
