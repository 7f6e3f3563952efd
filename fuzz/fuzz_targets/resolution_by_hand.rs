//! The checks of `resolution` with no framework, for `benches/measure fuzz-speed` to compare with.

#![no_main]

use match3::resolution::*;
use match3::{Board, run_starts, scan};
use oracle_core::prelude::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Where the other target has a count, so that both can run one corpus.
    let mut bytes = Unstructured::new(bytes.get(4..).unwrap_or_default());
    let Ok(board) = Board::arbitrary(&mut bytes) else { return };
    let [first, second] = [scan::resolve, run_starts::resolve].map(|resolve| {
        let out = resolve(&board);
        assert!(specials_come_from_long_runs(&board, &out));
        assert!(cleared_cells_are_in_runs(&board, &out));
        assert!(counts_fit_the_board(&board, &out));
        assert!(every_run_is_cleared(&board, &out));
        assert!(each_long_run_gives_one_special(&board, &out));
        assert!(transposing_transposes_the_result(resolve, &board));
        assert!(renaming_colours_changes_nothing(resolve, &board));
        out
    });
    assert_eq!(first, second);
});
