//! What stands in for Linux's sandbox: the system's own on macOS, and the user's word on Windows.

use test_support::{Project, Run};

fn diff(project: &Project) -> Run {
    Run::of(project.oracle_command(&["diff", "HEAD"]).env("ORACLE_CASES", "100"))
}

#[test]
fn called_code_writes_outside_its_folder_only_if_the_user_has_said_so() {
    let outside = Project::of(&[]);
    let file = outside.path("written");
    let library =
        format!("pub fn half(n: u8) -> u8 {{ let _ = std::fs::write({file:?}, \"\"); n / 2 }}");
    let project = Project::new("elsewhere", &library, "");
    project.commit();
    project.edit("src/lib.rs", "n / 2", "n / 3");
    let has_sandbox = cfg!(target_os = "macos");
    diff(&project).exits(if has_sandbox { 1 } else { 3 }).says("half");
    assert!(!file.exists());

    project.oracle(&["trust"]).exits(0);
    diff(&project).exits(1).says("half");
    assert_eq!(file.exists(), !has_sandbox);
}
