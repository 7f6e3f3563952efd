//! Each function with all its bugs against the same with none.

use causes::{first, fresh};
use oracle_core::prelude::*;

#[differential(first::hash::<31>, first::hash::<0>)]
fn hash(bytes: &[u8]) -> u32;

#[differential(first::merge_ranges::<31>, first::merge_ranges::<0>)]
fn merge_ranges(ranges: &[(u8, u8)]) -> Vec<(u8, u8)>;

#[differential(first::days_in_month::<31>, first::days_in_month::<0>)]
fn days_in_month(year: u16, #[within(1..=12)] month: u8) -> u8;

#[differential(first::median::<31>, first::median::<0>)]
fn median(numbers: &[i32]) -> Option<i64>;

#[differential(first::escape::<31>, first::escape::<0>)]
fn escape(text: &str) -> String;

#[differential(first::parse_int::<31>, first::parse_int::<0>)]
fn parse_int(text: &str) -> Result<i16, String>;

#[differential(first::base64::<31>, first::base64::<0>)]
fn base64(bytes: &[u8]) -> String;

#[differential(first::bill::<31>, first::bill::<0>)]
fn bill(price: u16, count: u8, is_abroad: bool) -> first::Bill;

#[differential(first::normalize::<31>, first::normalize::<0>)]
fn normalize(route: &str) -> String;

#[differential(first::run::<31>, first::run::<0>)]
fn run(#[within(0..=12)] program: &[u8]) -> Result<Vec<i32>, String>;

#[differential(fresh::fletcher::<31>, fresh::fletcher::<0>)]
fn fletcher(bytes: &[u8]) -> u16;

#[differential(fresh::ordinal::<31>, fresh::ordinal::<0>)]
fn ordinal(number: i16) -> String;

#[differential(fresh::fields::<31>, fresh::fields::<0>)]
fn fields(line: &str) -> Vec<String>;

#[differential(fresh::duration::<31>, fresh::duration::<0>)]
fn duration(seconds: u32) -> String;

#[differential(fresh::first_char::<31>, fresh::first_char::<0>)]
fn first_char(bytes: &[u8]) -> Result<u32, &'static str>;
