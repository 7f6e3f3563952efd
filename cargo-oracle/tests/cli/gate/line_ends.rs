//! Git may change line ends on the way to another machine.

use test_support::Project;

/// Every multi-line thing here leaves a digest in the lock.
const LIBRARY: &str = r#"
fn width(text: &str) -> usize {
    text.len() + "one
two".len()
}
pub fn a(text: &str) -> usize { width(text) }
pub fn b(text: &str) -> usize { width(text) }
pub fn unchecked(text: &str) -> bool {
    text == "one
two" || text.is_empty()
}
"#;

const SUITES: &str = r#"
#[suite(cases = 30, data = "corpus")]
mod widths {
    #[implementation]
    fn a(text: &str) -> usize { code::a(text) }
    #[implementation]
    fn b(text: &str) -> usize { code::unchecked(text); code::b(text) }
    #[assume]
    fn is_unix(text: &str) -> bool { !text.starts_with("skip\r") }
    #[invariant]
    fn is_longer(text: &str, out: &usize) -> bool {
        *out == text.len() + "one
two".len() && include_str!("../corpus/unix").starts_with("skip")
    }
}
"#;

fn check_out(project: &Project, autocrlf: &str) {
    project.git(&["config", "core.autocrlf", autocrlf]).exits(0);
    project.git(&["rm", "-rfq", "."]).exits(0);
    project.reset();
    let sample = project.read("corpus/unix");
    assert_eq!(sample.contains('\r'), autocrlf == "true");
}

#[test]
fn line_ends_count_only_where_git_keeps_them() {
    let project = Project::new("converted", LIBRARY, SUITES);
    project.write("corpus/unix", "skip\nthis\n");
    project.write("corpus/binary", "\0\r\n");
    project.git(&["init"]).exits(0);
    project.git(&["config", "core.autocrlf", "false"]).exits(0);
    project.write("corpus/dos", "meant\r\n");
    project
        .write("oracle.toml", "gate = { protected = ['corpus/unix'], no-ordinary-tests = true }");
    project.approve();
    project.commit();
    let lock = project.read("oracle.lock");

    check_out(&project, "true");
    project.quick(&["--base", "HEAD"]).exits(0);
    project.oracle(&["approve", "--yes"]).exits(0).says("is up to date");

    // Earlier releases locked each sample as it stood, and named none.
    let mut earlier: toml::Table = lock.parse().unwrap();
    let profiles = &mut earlier["suites"]["converted.test-suites.mod-widths"]["profiles"];
    assert_eq!(profiles.as_table_mut().unwrap().remove("crlf"), Some(vec!["corpus/dos"].into()));
    project.write("oracle.lock", &earlier.to_string());
    project.quick(&[]).exits(0);
    let profiles = &mut earlier["suites"]["converted.test-suites.mod-widths"]["profiles"];
    profiles["data"]["inputs"] = OF_CRLF.into();
    profiles["data"]["skipped"] = 1.into();
    project.write("oracle.lock", &earlier.to_string());
    project.quick(&[]).exits(0);
    check_out(&project, "false");
    project.write("oracle.lock", &earlier.to_string());
    project.quick(&[]).exits(0);

    for (sample, edited) in [("corpus/dos", "meant\n"), ("corpus/binary", "\0\n")] {
        project.reset();
        project.write(sample, edited);
        project.quick(&[]).exits(1).says("the inputs of `data` have changed");
    }
}

/// What those releases locked where git had given every line CRLF.
const OF_CRLF: &str = "40b964711f5961f1";
