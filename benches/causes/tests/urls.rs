use causes::urls::{self, Parts};
use oracle_core::prelude::*;

const URL: &str = r"(https?|ftp|git)://[a-zA-Z0-9.-]{1,10}(:[0-9]{1,5})?(/[ -~]{0,6}){0,3}(\?[ -~]{0,8})?(#[ -~]{0,6})?";

#[differential(urls::parts, python = "reference.py:parts", errors = "any", cases = 2000)]
fn shaped(#[matching(URL)] text: &str) -> Result<Parts, String>;
