//! What `diff` takes from git, and what it says when git lacks something.

use test_support::Project;

use super::{briefly, committed, function};

#[test]
fn a_trailer_accepts_one_change_of_a_branch_and_no_later_one() {
    let library = "pub fn price(n: u8) -> u8 { cut(n) }\npub fn gone() {}\nfn cut(n: u8) -> u8 {\n    n / 2\n}";
    let project = committed("branched", "", &[("src/lib.rs", library)]);
    let fork = project.head();
    project.git(&["branch", "--move", "main"]).exits(0);
    project.oracle(&["diff"]).exits(0).says("with HEAD, since main is the default branch");

    project.git(&["checkout", "-b", "fix"]).exits(0);
    project.edit("src/lib.rs", "n / 2", "n / 3");
    project.edit("src/lib.rs", "pub fn gone", "fn gone");
    project.commit_as("Cut more\n\nOracle-Accept: price");
    let run = briefly(&project, 100, &["--format=json"]);
    run.exits(1).says("where this branch left main").says("has no fingerprint");
    assert_eq!(run.json()["commit"], fork);
    let trailers = ["price", "gone"].map(|name| {
        format!("Oracle-Accept: {name}@{}", function(&run, name)["fingerprint"].as_str().unwrap())
    });

    project.write("README.md", "");
    project.commit_as(&format!("Say so\n\n{}", trailers.join("\n")));
    let run = briefly(&project, 100, &["--format=github"]);
    run.exits(0).says("::notice file=src/lib.rs,line=4,title=accepted::`branched::price`");
    run.says("::notice file=src/lib.rs,line=2,title=accepted::`branched::gone`");

    project.edit("src/lib.rs", "n / 3", "n / 4");
    let run = briefly(&project, 100, &["--format=github"]);
    run.exits(1).says("::error file=src/lib.rs,line=4,title=diverged").says("another change");
    run.says("`Oracle-Accept: branched::price@").never_says("title=removed");
    assert!(!project.path("Cargo.lock").exists());
}

#[test]
fn a_shallow_clone_is_told_to_fetch_more() {
    let origin = committed("shallow", "", &[("src/lib.rs", "")]);
    origin.git(&["branch", "--move", "main"]).exits(0);
    origin.git(&["checkout", "-b", "fix"]).exits(0);
    origin.git(&["commit", "--allow-empty", "-m", "More"]).exits(0);
    origin.git(&["checkout", "main"]).exits(0);
    let (clone, url) = (Project::of(&[]), format!("file://{}", origin.root().display()));
    clone.git(&["clone", "--depth=1", "--branch=fix", &url, "."]).exits(0);
    clone.oracle(&["diff", "HEAD^"]).exits(2).says("in this shallow clone").says("--unshallow");
    clone.oracle(&["diff"]).exits(2).says("lacks the default branch").says("set-branches");

    clone.git(&["remote", "set-branches", "origin", "*"]).exits(0);
    clone.git(&["fetch", "--depth=1"]).exits(0);
    clone.oracle(&["diff"]).exits(2).says("lacks the commit where this branch left main");
    clone.git(&["fetch", "--unshallow"]).exits(0);
    clone.oracle(&["diff"]).exits(0);
}

#[test]
fn a_file_that_the_old_build_lacks_is_named_with_its_cure() {
    let hash = "ab".repeat(32);
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize 4\n");
    let files = [
        ("src/lib.rs", "mod made;\npub fn table() -> &'static str { include_str!(\"table.txt\") }"),
        ("src/made.rs", ""),
        ("src/table.txt", &*pointer),
        (".gitignore", "made.rs"),
    ];
    let project = committed("lacking", "", &files);
    project.write("src/table.txt", "data");
    let run = project.oracle(&["diff", "HEAD"]);
    run.exits(3).says("git ignores src/made.rs").says("git add --force");

    project.git(&["add", "--force", "src/made.rs"]).exits(0);
    project.git(&["commit", "-m", "Add it"]).exits(0);
    let run = project.oracle(&["diff", "HEAD"]);
    run.exits(3).says("src/table.txt is in Git LFS").says("git lfs fetch origin");
    project.write(&format!(".git/lfs/objects/ab/ab/{hash}"), "data");
    project.oracle(&["diff", "HEAD"]).exits(0);
}

#[test]
fn a_submodule_that_is_not_checked_out_is_named() {
    let part = committed("part", "", &[("src/lib.rs", "")]);
    let project = committed("whole", "", &[("src/lib.rs", "")]);
    let submodule = ["-c", "protocol.file.allow=always", "submodule"];
    project
        .git(&[&submodule[..], &["add", part.root().to_str().unwrap(), "part"]].concat())
        .exits(0);
    project.append("Cargo.toml", "[dependencies]\npart.path = 'part'");
    project.commit();
    project.oracle(&["diff", "HEAD"]).exits(0);
    project.git(&["submodule", "deinit", "part"]).exits(0);
    let run = project.oracle(&["diff", "HEAD"]);
    assert!(!run.succeeded());
    run.says("the submodule part is not checked out; run `git submodule update --init");
}
