use integer_encoding::{VarIntReader, VarIntWriter};
use oracle_core::prelude::*;

#[invariant]
pub fn what_is_written_is_read(number: i64) -> bool {
    let mut written = Vec::new();
    written.write_varint(number).unwrap();
    written.as_slice().read_varint().is_ok_and(|read: i64| read == number)
}
