//! Each suite finds the planted bugs, and passes once both sides are mended.

macro_rules! suites {
    (mended = $mended:literal, c_flags = $flags:literal) => {
        use c_port::Endpoint;
        use oracle_core::prelude::*;

        #[differential(c_port::checksum, c = "c/wire.c:checksum", c_flags = $flags, cases = 1000)]
        fn checksum(bytes: &[u8]) -> u16;

        #[differential(c = "c/wire.c:expand", c_flags = $flags, cases = 1000)]
        fn expand(pairs: &[u8], #[len(0..=8)] out: &mut [u8]) -> i32 {
            c_port::expand::<$mended>(pairs, out).map_or(-1, |length| length as i32)
        }

        #[differential(c = "c/wire.c:parse_endpoint", c_flags = $flags)]
        fn parse_endpoint(
            #[seeds("10.0.0.1:80")] text: &str,
            #[strategy(Just(Endpoint::default()))] out: &mut Endpoint,
        ) -> bool {
            c_port::parse_endpoint::<$mended>(text).map(|read| *out = read).is_some()
        }
    };
}

mod mended {
    suites!(mended = true, c_flags = "-DMENDED");
}

/// Inside a function, the suites' own tests are not run.
#[test]
#[allow(unnameable_test_items)]
fn the_planted_bugs_are_found() {
    mod in_c {
        suites!(mended = true, c_flags = "");
    }
    mod in_rust {
        suites!(mended = false, c_flags = "-DMENDED");
    }
    for (suite, expected) in [
        (in_c::checksum_suite(), "bytes = [1, 255]"),
        (
            in_c::expand_suite(),
            "read past the end of `pairs` (heap-buffer-overflow) at c/wire.c:27",
        ),
        (in_c::parse_endpoint_suite(), "had undefined behaviour at c/wire.c:41"),
        (in_rust::expand_suite(), "pairs = [1, 0]"),
        (in_rust::parse_endpoint_suite(), "+"),
    ] {
        let report = suite.run();
        println!("{report}");
        assert!(!report.findings().is_empty() && report.to_string().contains(expected));
    }
}
