//! Prints the peak memory of this process after a short run, and after a long one. Linux only.

use benches::boards::resolution;

fn peak() -> String {
    let status = std::fs::read_to_string("/proc/self/status").expect("this needs Linux's /proc");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak.expect("the kernel reports a peak").trim().to_owned()
}

fn main() {
    for cases in [10_000, 10_000_000] {
        resolution::suite().cases(cases).run().assert_pass();
        println!("{cases:>8} cases: peak resident memory {}", peak());
    }
}
