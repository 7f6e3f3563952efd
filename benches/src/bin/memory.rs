//! Prints the peak memory of this process after ever longer runs of two suites. Linux only.

use benches::boards::resolution;
use oracle_core::prelude::*;

/// Its argument is text that is seldom accepted, so the search keeps a corpus and learns in full.
#[differential(|text: &str| text.trim().parse().ok())]
fn address(#[len(0..64)] text: &str) -> Option<std::net::IpAddr> {
    text.trim_start().trim_end().parse().ok()
}

fn peak() -> String {
    let status = std::fs::read_to_string("/proc/self/status").expect("this needs Linux's /proc");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak.expect("the kernel reports a peak").trim().to_owned()
}

/// For the search to start from.
const _: [&str; 2] = ["192.168.0.1", "fe80::1:2"];

fn main() {
    for cases in [10_000, 1_000_000, 10_000_000] {
        resolution::suite().cases(cases).run().assert_pass();
        let report = address_suite().cases(cases).run();
        let learned = report.inputs.learned.expect("it learns").cases;
        println!("{cases:>8} cases, and {learned:>8} learned: peak resident memory {}", peak());
    }
}
