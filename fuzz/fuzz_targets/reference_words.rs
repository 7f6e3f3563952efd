#![no_main]

#[path = "../../cargo-oracle/src/gate/survey/words.rs"]
mod words;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (extension, comment) in [("py", "# a\n"), ("js", "/* a */"), ("java", "// a\n")] {
        let commented = words::words_of(&format!("{comment}{text}"), extension);
        assert_eq!(commented, words::words_of(text, extension));
    }
});
