//! Searches along a line of numbers.

/// The largest `n` up to `limit` that `works`, trying small ones first. 0 if 1 does not.
pub(super) fn gallop(limit: u128, mut works: impl FnMut(u128) -> bool) -> u128 {
    let (mut good, mut step) = (0, 1);
    let mut bad = loop {
        let next = limit.min(good + step);
        if next == good {
            return good;
        } else if !works(next) {
            break next;
        }
        // Squaring crosses a 64-bit range in a few steps.
        (good, step) = (next, step.saturating_mul(step.saturating_add(1)).min(limit - next).max(1));
    };
    while bad - good > 1 {
        let middle = midpoint(good, bad);
        if works(middle) { good = middle } else { bad = middle }
    }
    good
}

/// Halves the orders of magnitude between two numbers first, and then the distance.
pub(super) fn midpoint(low: u128, high: u128) -> u128 {
    let (low_bits, high_bits) = (128 - low.leading_zeros(), 128 - high.leading_zeros());
    if high_bits > low_bits + 2 {
        1 << ((low_bits + high_bits) / 2 - 1).max(low_bits)
    } else {
        low + (high - low) / 2
    }
}
