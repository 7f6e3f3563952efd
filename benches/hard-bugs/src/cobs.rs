use oracle_core::prelude::*;

#[invariant]
pub fn what_is_encoded_fits_and_decodes(bytes: &[u8]) -> bool {
    let mut buffer = vec![0; 2 * bytes.len() + 2];
    let length = cobs::encode(bytes, &mut buffer);
    // The crate encodes no bytes as no frame.
    bytes.is_empty()
        || (length <= cobs::max_encoding_length(bytes.len())
            && cobs::decode_vec(&buffer[..length]).is_ok_and(|decoded| decoded == bytes))
}
