//! The sandbox, tried on files and listeners that each test makes.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::{fs, thread};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use test_support::{Project, Run};

use crate::diff::{briefly, function};

#[test]
fn called_code_changes_nothing_outside_its_folder_and_reaches_no_listener() {
    let outside = tempfile::tempdir().unwrap();
    let (file, socket) = (outside.path().join("kept"), outside.path().join("socket"));
    fs::write(&file, "kept").unwrap();
    let mode = || fs::metadata(&file).unwrap().permissions().mode();
    let (tcp, udp, unix) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        UdpSocket::bind("127.0.0.1:0").unwrap(),
        UnixListener::bind(&socket).unwrap(),
    );
    let (tcp_address, udp_address) = (tcp.local_addr().unwrap(), udp.local_addr().unwrap());
    // A made-up path is kept inside `outside`, so that a sandbox that fails can do no real harm.
    let library = format!(
        "use std::{{fs, net::*, os::unix::{{fs::*, net::*}}}};
        pub fn delete(name: &str) -> bool {{
            let name = if name.is_empty() || name.contains(['/', '.']) {{ \"kept\" }} else {{ name }};
            fs::remove_file(std::path::Path::new({folder:?}).join(name)).is_ok()
        }}
        pub fn note(text: &str) -> bool {{ fs::write(\"note\", text).is_ok() }}
        pub fn reach() -> [bool; 6] {{
            [
                fs::write({file:?}, \"\").is_ok(),
                fs::set_permissions({file:?}, PermissionsExt::from_mode(0o700)).is_ok(),
                TcpStream::connect(\"{tcp_address}\").is_ok(),
                UdpSocket::bind(\"127.0.0.1:0\").and_then(|it| it.send_to(b\"x\", \"{udp_address}\")).is_ok(),
                UnixStream::connect({socket:?}).is_ok(),
                false,
            ]
        }}",
        folder = outside.path(),
    );
    let project = Project::new("confined", &library, "");
    project.commit();
    project.edit("src/lib.rs", "false,", "true,");
    project.edit("src/lib.rs", "\"note\", text", "\"note\", text.trim()");
    let (run, before) = (briefly(&project, 100, &["HEAD", "--all", "--format=json"]), mode());
    assert_eq!(
        function(run.exits(1), "reach")["differences"][0]["old"],
        format!("{:?}", [false; 6])
    );
    assert_eq!(function(&run, "delete")["outcome"], "same");
    assert!(
        function(&run, "note")["differences"][0]["old"]
            .as_str()
            .unwrap()
            .starts_with("leaves the files {\"note\": 1 bytes")
    );
    assert_eq!(fs::read_to_string(&file).unwrap(), "kept");

    // The same calls do get through without it.
    let run = project.oracle_json(&["diff", "HEAD", "reach", "--no-sandbox"]);
    assert_eq!(
        function(&run, "reach")["differences"][0]["old"],
        "[true, true, true, true, true, false]"
    );
    assert_ne!(mode(), before);
    briefly(&project, 100, &["HEAD", "delete", "--no-sandbox"]);
    assert!(!file.exists());
    drop(unix);
}

#[test]
fn a_mutant_cannot_delete_a_file() {
    let library = "pub fn tidy(n: u8) -> u32 {\n if u32::from(n) > 999 { std::fs::remove_file(\"precious\").ok(); }\n u32::from(n) + 1 }";
    let project = Project::new(
        "tidying",
        library,
        "#[differential(code::tidy, cases = 20)] fn next(n: u8) -> u32 { 1 + n as u32 }",
    );
    project.write("precious", "");
    project.oracle(&["mutants"]).exits(4);
    assert!(project.path("precious").exists());
    project.oracle(&["mutants", "--no-sandbox"]).exits(4);
    assert!(!project.path("precious").exists());
}

#[test]
fn with_no_sandbox_to_be_had_nothing_is_called_unless_asked() {
    let project = Project::new("unconfined", "pub fn half(n: u8) -> u8 { n / 2 }", "");
    project.commit();
    project.edit("src/lib.rs", "n / 2", "n >> 1");
    // To what this thread starts, the kernel seems to have no Landlock.
    let without_landlock = || {
        let (calls, missing) = (
            [(libc::SYS_landlock_create_ruleset, Vec::new())],
            SeccompAction::Errno(libc::ENOSYS as u32),
        );
        let filter = SeccompFilter::new(
            calls.into(),
            SeccompAction::Allow,
            missing,
            std::env::consts::ARCH.try_into().unwrap(),
        );
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        project
            .oracle(&["diff", "HEAD"])
            .exits(3)
            .says("would be called")
            .says("unconfined::half")
            .says("add `--no-sandbox`");
        briefly(&project, 100, &["HEAD", "--no-sandbox"]).exits(0);

        let settings = Project::of(&[]);
        let as_user = |arguments: &[&str]| {
            let mut command = project.oracle_command(arguments);
            Run::of(command.env("XDG_CONFIG_HOME", settings.root()).env("ORACLE_CASES", "100"))
        };
        as_user(&["trust", "src"]).exits(0);
        as_user(&["diff", "HEAD"]).exits(3).says("run `cargo oracle trust` once");
        as_user(&["trust"]).exits(0);
        as_user(&["diff", "HEAD"]).exits(0);
        as_user(&["trust", "--revoke", "src"]).exits(2).says("revoke that too");
        as_user(&["trust", "--revoke"]).exits(0);
        as_user(&["diff", "HEAD"]).exits(3);
    };
    thread::scope(|scope| scope.spawn(without_landlock).join()).unwrap();
}
