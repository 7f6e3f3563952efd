use oracle_core::prelude::*;
use weezl::{BitOrder, decode::Decoder, encode::Encoder};

#[invariant]
pub fn what_is_encoded_decodes(bytes: &[u8]) -> bool {
    let (mut encoded, mut decoded) = (Vec::new(), Vec::new());
    Encoder::new(BitOrder::Lsb, 8).into_stream(&mut encoded).encode_all(bytes).status.unwrap();
    let result = Decoder::new(BitOrder::Lsb, 8).into_stream(&mut decoded).decode_all(&encoded[..]);
    result.status.is_ok() && decoded == bytes
}
