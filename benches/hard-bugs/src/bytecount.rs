use oracle_core::prelude::*;

#[differential(bytecount::count)]
fn count(haystack: &[u8], needle: u8) -> usize {
    haystack.iter().filter(|&&byte| byte == needle).count()
}
