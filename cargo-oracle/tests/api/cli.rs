//! The commands, flags, values and exit codes that the help gives, and the variables of the manual.

use std::process::Command;

use crate::{Promises, texts, words};

pub fn promises() -> Promises {
    let mut promises = variables();
    add_command(&[], &mut promises);
    promises
}

/// Those that the manual names and the source has.
fn variables() -> Promises {
    let named = |text: String| -> Promises {
        let names = words(&text).filter(|word| word.starts_with("ORACLE_") && !word.ends_with('_'));
        names.map(|name| format!("variable {name}")).collect()
    };
    let source = ["oracle-core/src", "cargo-oracle/src"].map(|it| texts(it, &["rs", "yml"]));
    &named(texts("docs", &["md"]).concat()) & &named(source.concat().concat())
}

fn add_command(path: &[&str], promises: &mut Promises) {
    let help = Command::new(env!("CARGO_BIN_EXE_cargo-oracle")).args(path).arg("-h").output();
    // Clap may put a description below its flag.
    let help = String::from_utf8(help.unwrap().stdout).unwrap().replace("\n          ", "  ");
    let name = [&["cargo oracle"], path].concat().join(" ");
    let mut heading = "";
    for line in help.lines().skip_while(|line| !line.starts_with("Usage: ")) {
        let Some(entry) = line.strip_prefix("  ").map(str::trim) else {
            promises.extend(line.strip_prefix("Usage: ").map(str::to_owned));
            heading = line;
            continue;
        };
        let (head, rest) = entry.split_once("  ").unwrap_or((entry, ""));
        match heading {
            "Commands:" if head == "help" => {}
            "Commands:" => add_command(&[path, &[head]].concat(), promises),
            "Exit codes:" => {
                let meaning = rest.trim().split("  ").next().unwrap();
                promises.insert(format!("exit {head}: {meaning}"));
            }
            _ if head == "-h, --help" || head.starts_with("cargo oracle") => {}
            _ => {
                let note = |label| Some(rest.split_once(label)?.1.split_once(']')?.0);
                let values = note("[possible values: ").into_iter().flat_map(|it| it.split(", "));
                promises.extend(values.map(|value| format!("{name} {head} = {value}")));
                // One of several words is a description.
                let default = note("[default: ").filter(|it| !it.contains(' '));
                promises.extend(default.map(|it| format!("{name} {head} default {it}")));
                promises.insert(format!("{name} {head}"));
            }
        }
    }
}
