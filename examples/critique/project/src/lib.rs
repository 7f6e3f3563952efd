//! What a rental costs.

/// The whole days in a time.
pub fn days(milliseconds: u32) -> u32 {
    milliseconds / 86_400_000
}

/// In cents. Every seventh day is free.
pub fn price(days: u32) -> u32 {
    (days - days / 7) * 900
}

/// For a receipt.
pub fn label(days: u32) -> String {
    if days == 1 { "1 day".to_owned() } else { format!("{days} days") }
}
