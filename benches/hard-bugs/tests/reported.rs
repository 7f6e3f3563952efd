//! Each of the later ten bugs on the input of its report. The suites are measured without this file,
//! since they would learn from it.

use hard_bugs::*;

#[test]
fn httpdate() {
    assert!(httpdate::a_date_prints_as_its_time_does("Sun, 07 Nov 1994 08:48:37 GMT"));
}

#[test]
fn csscolorparser() {
    assert!(csscolorparser::a_colour_prints_as_what_parses_to_it("#éa"));
}

#[test]
fn ppp() {
    assert!(ppp::a_header_is_the_start_of_its_input(&[116, 3, 18, 13]));
}

#[test]
fn cron() {
    assert!(cron::a_schedule_prints_as_what_parses_to_it("0 */0 * * * *"));
}

#[test]
fn cobs() {
    assert!(cobs::what_is_encoded_fits_and_decodes(&[1; 254]));
}

#[test]
fn integer_encoding() {
    assert!(integer_encoding::what_is_written_is_read(i64::MAX));
}

#[test]
fn bytecount() {
    assert_eq!(::bytecount::count(b"1011111111111101", b'1'), 14);
}

/// The report has two paragraphs of Hungarian law. This is the same panic.
#[test]
fn dissimilar() {
    assert!(dissimilar::the_chunks_spell_both_texts("\u{80}ﾀ", "\u{f07e}\u{80}"));
}

#[test]
fn radix_trie() {
    let mut trie = ::radix_trie::Trie::new();
    trie.insert(0xf1_u8, ());
    trie.remove(&0xf2);
    assert_eq!(trie.get(&0xf1), Some(&()));
}

#[test]
fn qp_trie() {
    let keys = (0..10_u64).map(|key| key.to_be_bytes().repeat(2));
    let mut trie: ::qp_trie::Trie<Vec<u8>, ()> = keys.map(|key| (key, ())).collect();
    for key in 0..5_u64 {
        trie.remove_prefix(&key.to_be_bytes()[..]);
    }
    assert_eq!(trie.iter().count(), 5);
}
