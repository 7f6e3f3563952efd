//! What differs between operating systems. Each has the same names, in a file or two of its own.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod family;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "macos")), path = "unconfined.rs")]
mod kernel;

pub use family::*;
pub use kernel::{confine_tests, limit_tests, spawn_confined, try_sandbox};
pub use oracle_core::__cli::sys::{kill_group, signal_of, spawn_leader};

/// The variables that say where temporary files go.
pub const TEMPORARY: &[&str] = if cfg!(windows) { &["TMPDIR", "TMP", "TEMP"] } else { &["TMPDIR"] };

/// How many names of tests surely fit in a command line.
pub const MOST_NAMES: usize = if cfg!(windows) { 80 } else { 200 };

/// Whether Windows refuses a file of this name, or takes it for another file or for a device.
pub fn is_forbidden_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let is_port = matches!(stem.as_bytes(), [b'c', b'o', b'm', n] | [b'l', b'p', b't', n] if n.is_ascii_digit());
    is_port
        || ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&&*stem)
        || name.ends_with(['.', ' '])
        || name.contains(|c| c < ' ' || r#"<>:"\|?*"#.contains(c))
}

#[test]
fn names_that_windows_forbids() {
    for name in ["aux.rs", "NUL", "com1.a.b", "Lpt9", "con .rs", "a.", ".. ", "a:b", "a?"] {
        assert!(is_forbidden_on_windows(name), "{name}");
    }
    for name in ["auxiliary.rs", "a.con", "com.rs", "com10", ".cargo", "a b"] {
        assert!(!is_forbidden_on_windows(name), "{name}");
    }
}
