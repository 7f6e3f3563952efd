//! Whose code a worker is running.

use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Json)]
pub(crate) enum Activity {
    Engine,
    Generate,
    /// `Debug`, `Serialize` or `Drop`.
    Handle,
    Compare,
    /// An implementation, by its place in the harness.
    Call(usize),
    /// A check, assumption or waiver, by its place in the outline.
    Item(usize),
}

/// A beat is a count of steps above an activity, so that no two steps look the same.
pub(super) const ACTIVITY_BITS: u32 = 24;

impl Activity {
    #[inline(always)]
    pub fn code(self) -> u64 {
        match self {
            Activity::Engine => 0,
            Activity::Generate => 1,
            Activity::Handle => 2,
            Activity::Compare => 3,
            Activity::Call(side) => 4 + 2 * side as u64,
            Activity::Item(item) => 5 + 2 * item as u64,
        }
    }

    /// As it is stored.
    pub fn id(self) -> String {
        match self {
            Activity::Engine => "Engine".into(),
            Activity::Generate => "Generate".into(),
            Activity::Handle => "Handle".into(),
            Activity::Compare => "Compare".into(),
            Activity::Call(side) => format!("Call({side})"),
            Activity::Item(item) => format!("Item({item})"),
        }
    }

    pub fn of_beat(beat: u64) -> Activity {
        match (beat % (1 << ACTIVITY_BITS)) as usize {
            0 => Activity::Engine,
            1 => Activity::Generate,
            2 => Activity::Handle,
            3 => Activity::Compare,
            code if code % 2 == 0 => Activity::Call((code - 4) / 2),
            code => Activity::Item((code - 5) / 2),
        }
    }
}
