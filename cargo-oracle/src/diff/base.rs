//! Which commit to compare with, and what the commits since then say.

use std::path::Path;

use crate::error::{Error, Result};
use crate::project::git::Git;
use crate::report::TRAILER;
use crate::system::progress;

const USUAL_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

/// The cure for whatever a shallow clone lacks.
const DEEPEN: &str = "run `git fetch --unshallow`, or in GitHub Actions set `fetch-depth: 0`";

pub struct Base {
    /// As a report names it.
    pub name: String,
    pub commit: String,
}

impl Base {
    pub fn find(revision: Option<&str>, folder: &Path) -> Result<Self> {
        let git = Git::new(folder).map_err(|error| match error {
            Error::Usage(why) => Error::Usage(format!(
                "{why}\nwithout a repository, `--published` compares with a release"
            )),
            other => other,
        })?;
        match revision {
            Some(name) => Self::named(git, name),
            None => {
                let (base, why) = Self::by_default(git)?;
                progress::say(&format!("comparing with {}{why}", base.name));
                Ok(base)
            }
        }
    }

    pub fn named(git: Git, name: &str) -> Result<Self> {
        Ok(Self { name: name.to_owned(), commit: commit(git, name)? })
    }

    /// It comes with the reason, if its name does not give that.
    pub fn by_default(git: Git) -> Result<(Self, String)> {
        let head = commit(git, "HEAD")?;
        let Some((branch, tips)) = default_branch(git) else {
            return Err(Error::Usage(match is_shallow(git) {
                true => format!(
                    "this shallow clone lacks the default branch; run \
                     `git remote set-branches origin '*'`, and then {DEEPEN}"
                ),
                false => "no default branch was found to compare with; name a revision, such as \
                     `HEAD`, or fetch that branch and run `git remote set-head origin --auto`"
                    .into(),
            }));
        };
        if line(git, &["symbolic-ref", "HEAD"]) == Some(format!("refs/heads/{branch}")) {
            let why = format!(", since {branch} is the default branch");
            return Ok((Self { name: "HEAD".into(), commit: head }, why));
        }
        // The local branch or origin's may be ahead. Given both, git finds the later fork.
        let tips = tips.iter().map(String::as_str);
        let Some(commit) =
            line(git, &Vec::from_iter(["merge-base", &head].into_iter().chain(tips)))
        else {
            return Err(Error::Usage(match is_shallow(git) {
                true => format!(
                    "this shallow clone lacks the commit where this branch left {branch}; {DEEPEN}"
                ),
                false => format!("this branch shares no commit with {branch}; name a revision"),
            }));
        };
        let name = format!("{commit:.12} (where this branch left {branch})");
        Ok((Self { name, commit }, String::new()))
    }

    /// What the commits since it accept. A squashed commit has its parts' trailers anywhere in its
    /// message, so every line counts.
    pub fn trailers(&self, folder: &Path) -> Result<Vec<String>> {
        let range = format!("{}..HEAD", self.commit);
        let git = Git::new(folder)?;
        if git.commit("HEAD").is_err() {
            return Ok(Vec::new());
        }
        let messages = git.run(&["rev-list", "--format=%B", &range, "--"])?;
        let trailers = messages.lines().filter_map(|line| line.split_once(':'));
        let ours = trailers.filter(|(key, _)| key.trim().eq_ignore_ascii_case(TRAILER));
        Ok(ours.map(|(_, value)| value.trim().to_owned()).collect())
    }
}

fn commit(git: Git, revision: &str) -> Result<String> {
    git.commit(revision).map_err(|error| match error {
        Error::Usage(why) if why.contains("no revision") => Error::Usage(match is_shallow(git) {
            true => format!("git knows no revision `{revision}` in this shallow clone; {DEEPEN}"),
            false => format!("git knows no revision `{revision}`; check its name, or fetch it"),
        }),
        other => other,
    })
}

/// Its name, and those of its references that exist.
fn default_branch(git: Git) -> Option<(String, Vec<String>)> {
    let remote = line(git, &["symbolic-ref", "refs/remotes/origin/HEAD"]);
    let remote = remote.and_then(|it| Some(it.strip_prefix("refs/remotes/origin/")?.to_owned()));
    let configured = line(git, &["config", "init.defaultBranch"]);
    remote.into_iter().chain(configured).chain(USUAL_BRANCHES.map(str::to_owned)).find_map(|name| {
        let tips = ["refs/remotes/origin", "refs/heads"].map(|it| format!("{it}/{name}"));
        let tips: Vec<_> = tips.into_iter().filter(|it| git.commit(it).is_ok()).collect();
        (!tips.is_empty()).then_some((name, tips))
    })
}

fn is_shallow(git: Git) -> bool {
    line(git, &["rev-parse", "--is-shallow-repository"]).is_some_and(|it| it == "true")
}

fn line(git: Git, arguments: &[&str]) -> Option<String> {
    Some(git.run(arguments).ok()?.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::git::script;

    #[test]
    fn the_default_is_the_latest_commit_shared_with_the_default_branch() {
        let folder = tempfile::tempdir().unwrap();
        let run = |lines: &[&str]| {
            script(folder.path(), lines);
            Base::find(None, folder.path()).map(|it| it.commit).map_err(|it| it.to_string())
        };
        let at = |name| Ok(Git::new(folder.path()).unwrap().commit(name).unwrap());
        let commit = "commit --allow-empty -m a";
        assert!(run(&["init -b work", commit, commit, commit]).unwrap_err().contains("no default"));
        assert_eq!(run(&["branch master HEAD~2"]), at("HEAD~2"));
        assert_eq!(run(&["update-ref refs/remotes/origin/master HEAD~1"]), at("HEAD~1"));
        assert_eq!(run(&["branch own HEAD~2", "config init.defaultBranch own"]), at("HEAD~2"));
        let head = "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/master";
        assert_eq!(run(&[head]), at("HEAD~1"));
        assert_eq!(run(&["checkout -B master"]), at("HEAD"));
        assert!(
            run(&["checkout --orphan apart", "commit --allow-empty -m b"])
                .unwrap_err()
                .contains("shares no commit")
        );
    }
}
