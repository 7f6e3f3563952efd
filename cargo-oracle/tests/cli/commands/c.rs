//! A side in C under `run`, `replay`, `mutants` and the gate.

use test_support::{Project, Run, gate};

/// No constant here is a literal, and the port has no trace of them.
const SOURCE: &str = r#"
#include <stdint.h>
#include <string.h>
#include "rule.h"
uint8_t half(uint8_t n) { return n / DIVISOR; }
uint32_t length(const char *text) {
    static volatile uint32_t root = 20011;
    char word[] = "pqfo!";
    uint32_t number = 0;
    for (int i = 0; word[i]; i++) word[i]--;
    if (strncmp(text, word, 5) != 0) return strlen(text);
    for (const char *at = text + 5; *at >= '0' && *at <= '9'; at++) number = number * 10 + (*at - '0');
    return number == root * root ? text[strlen(text) + 1] : strlen(text);
}
"#;

#[test]
#[ignore = "it needs a C compiler with sanitizers"]
fn c_guides_the_search_tries_mutants_and_is_locked() {
    let half = "#[differential(code::halve, c = \"c/a.c:half\", c_include = \"inc\", cases = 200)] fn half(n: u8) -> u8;";
    let length = "#[differential(c = \"c/a.c:length\", c_include = \"inc\", cases = 3000)]
        fn length(text: &str) -> u32 { text.len() as u32 }";
    let project = Project::new("in-c", gate::LIBRARY, &format!("{half}\n{length}"));
    project.write("c/a.c", SOURCE);
    project.write("inc/rule.h", "#define DIVISOR 2\n");
    project.oracle(&["mutants", "half"]).exits(0).says("caught");
    for compiler in ["gcc", "clang"] {
        let mut command = project.oracle_command(&["run", "length"]);
        let run = Run::of(
            command
                .env("CC", compiler)
                .env("ORACLE_SAVE", if compiler == "gcc" { "off" } else { "on" }),
        );
        run.exits(1).says("text = \"open 400440121\"").says("read past the end of `text`");
    }
    let saved = project.files("oracle-cases").into_keys().find(|it| it.extension().is_some());
    project.oracle(&["replay", saved.unwrap().to_str().unwrap()]).exits(1).says("c/a.c:13");

    std::fs::remove_dir_all(project.path("oracle-cases")).unwrap();
    project.edit("tests/suites.rs", length, "");
    project.adopt();
    project.edit("inc/rule.h", "2", "2 /* Halves. */");
    project.quick(&[]).exits(0);
    project.edit("inc/rule.h", "2", "3");
    project.edit("src/lib.rs", "2", "3");
    project
        .quick(&[])
        .exits(1)
        .says("the reference `inc/rule.h` has changed")
        .never_says("disagree");
}
