use oracle_core::prelude::*;
use ppp::HeaderResult;

#[invariant]
pub fn a_header_is_the_start_of_its_input(bytes: &[u8]) -> bool {
    match HeaderResult::parse(bytes) {
        HeaderResult::V1(Ok(header)) => bytes.starts_with(header.to_string().as_bytes()),
        HeaderResult::V2(Ok(header)) => bytes.starts_with(header.as_bytes()),
        _ => true,
    }
}
