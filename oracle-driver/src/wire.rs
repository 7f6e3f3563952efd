//! What passes between the CLI and a harness. Both are of one release, so none of it is checked.

/// Starts each record. Whatever else is in the output, the library printed.
pub const MARK: &[u8] = b"\xff\0oracle";

/// Set on what is watched if it is the number of an edge, and not a probe.
pub const EDGE: u64 = 1 << 63;

/// How many values of one call's result can be kept for later calls.
pub const PARTS: usize = 8;

/// The text of a value that has no trait by which to see it.
pub const UNSEEN: &str = "(a value that can't be seen)";
/// It stands for a number that is an address.
pub const ADDRESS: &str = "(an address)";

/// The observer of a call's own text.
pub const NO_OBSERVER: usize = u32::MAX as usize;

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend_from_slice(&number.to_le_bytes());
        self
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.number(count as u64)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).0.extend_from_slice(bytes);
        self
    }

    pub fn numbers(&mut self, numbers: &[u64]) -> &mut Self {
        numbers.iter().fold(self.count(numbers.len()), |out, &number| out.number(number))
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn number(&mut self) -> u64 {
        let (number, rest) = self.0.split_first_chunk().expect("a message is whole");
        self.0 = rest;
        u64::from_le_bytes(*number)
    }

    pub fn count(&mut self) -> usize {
        self.number() as usize
    }

    pub fn bytes(&mut self) -> &'a [u8] {
        let (count, bytes);
        count = self.count();
        (bytes, self.0) = self.0.split_at(count);
        bytes
    }

    pub fn numbers(&mut self) -> Vec<u64> {
        (0..self.count()).map(|_| self.number()).collect()
    }
}

/// What holds for a whole batch. The programs follow it.
#[derive(Clone, Default)]
pub struct Orders {
    /// Which edges are in the library. It is empty if they are not instrumented.
    pub map: Vec<u8>,
    /// The probes and edges of changed code, in order.
    pub watched: Vec<u64>,
    /// More probes to report, in order, although they are of no changed code.
    pub traced: Vec<u64>,
    /// The calls that are not to be made as observers.
    pub muted: Vec<u64>,
    /// The features that have been seen: without changed code, and with it.
    pub known: [Vec<u64>; 2],
    /// The switch of the mutant that is active, or 0. With one, no probe is reported.
    pub mutant: u64,
}

impl Orders {
    pub fn write(&self, out: &mut Writer) {
        out.bytes(&self.map).numbers(&self.watched).numbers(&self.traced).numbers(&self.muted);
        out.numbers(&self.known[0]).numbers(&self.known[1]).number(self.mutant);
    }

    pub(crate) fn read(from: &mut Reader) -> Self {
        let (map, watched, traced) = (from.bytes().to_vec(), from.numbers(), from.numbers());
        Self {
            map,
            watched,
            traced,
            muted: from.numbers(),
            known: [from.numbers(), from.numbers()],
            mutant: from.number(),
        }
    }
}

/// What one call may use.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Function entries and loop iterations.
    pub fuel: u64,
    pub bytes: u64,
    pub milliseconds: u64,
    /// Of an iterator, which may never end.
    pub items: u64,
}

impl Limits {
    pub fn write(&self, out: &mut Writer) {
        out.number(self.fuel).number(self.bytes).number(self.milliseconds).number(self.items);
    }

    pub(crate) fn read(from: &mut Reader) -> Self {
        let [fuel, bytes, milliseconds, items] = [(); 4].map(|()| from.number());
        Self { fuel, bytes, milliseconds, items }
    }
}

/// One statement of a program. The last has no call, and only drops what is left.
pub struct Instruction<'a> {
    pub call: Option<usize>,
    pub is_observed: bool,
    /// An iterator that it gives is run to its end.
    pub drains: bool,
    /// A bit for each part of the result that a later call takes.
    pub wanted: u64,
    /// Variables that end before the call. A variable is its statement times [`PARTS`], plus its part.
    pub dropped: Vec<u64>,
    /// Without any of these variables, the call is passed over.
    pub needed: Vec<u64>,
    pub arguments: &'a [u8],
}

impl<'a> Instruction<'a> {
    pub fn write(&self, out: &mut Writer) {
        out.count(self.call.map_or(0, |call| call + 1));
        out.number(u64::from(self.is_observed) | u64::from(self.drains) << 1 | self.wanted << 2);
        out.numbers(&self.dropped).numbers(&self.needed).bytes(self.arguments);
    }

    pub(crate) fn read(from: &mut Reader<'a>) -> Self {
        let (call, bits) = (from.count().checked_sub(1), from.number());
        Self {
            call,
            is_observed: bits & 1 != 0,
            drains: bits & 2 != 0,
            wanted: bits >> 2,
            dropped: from.numbers(),
            needed: from.numbers(),
            arguments: from.bytes(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Returned,
    PassedOver,
    Panicked,
    OutOfFuel,
    /// Then `kept` is the observer that it was in.
    OutOfTime,
    OutOfMemory,
    Died,
}

/// What became of one instruction.
#[derive(Clone)]
pub struct Step {
    pub status: Status,
    /// A bit for each part of the result that was there to keep.
    pub kept: u64,
    /// Of what is watched.
    pub reached: Vec<u64>,
    /// Of what is traced.
    pub path: Vec<u64>,
    /// The result as text, and then what each observer said, with its call.
    pub texts: Vec<(usize, String)>,
}

impl Step {
    pub fn new(status: Status, texts: Vec<(usize, String)>) -> Self {
        Self { status, kept: 0, reached: Vec::new(), path: Vec::new(), texts }
    }
}

/// Two values that were compared, and were not equal.
#[derive(Clone)]
pub struct Operands {
    pub both: [Vec<u8>; 2],
    /// Then they are little-endian.
    pub are_numbers: bool,
    pub is_first_constant: bool,
}

/// What a whole program did.
#[derive(Clone, Default)]
pub struct Summary {
    /// About one for each edge taken.
    pub work: u64,
    /// Those that were not known.
    pub features: Vec<u64>,
    pub operands: Vec<Operands>,
}

pub enum Record {
    Step(Step),
    Summary(Summary),
}

impl Record {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut out = Writer::default();
        match self {
            Self::Step(step) => {
                out.number(step.status as u64).number(step.kept).numbers(&step.reached);
                out.count(step.texts.len()).numbers(&step.path);
                for (observer, text) in &step.texts {
                    out.count(*observer).bytes(text.as_bytes());
                }
            }
            Self::Summary(summary) => {
                out.number(u64::MAX).number(summary.work).numbers(&summary.features);
                out.count(summary.operands.len());
                for pair in &summary.operands {
                    out.number(pair.are_numbers.into()).number(pair.is_first_constant.into());
                    out.bytes(&pair.both[0]).bytes(&pair.both[1]);
                }
            }
        }
        let mut framed = Writer(MARK.to_vec());
        framed.bytes(&out.0);
        framed.0
    }

    /// Takes the next record from a harness's output, and what was printed before it. There is none
    /// if the output ends first.
    pub fn take<'a>(output: &mut &'a [u8]) -> (&'a [u8], Option<Self>) {
        let start = (0..output.len()).find(|&at| output[at..].starts_with(MARK));
        let (printed, rest) = std::mem::take(output).split_at(start.unwrap_or(0));
        let Some(mut from) = rest.strip_prefix(MARK).filter(|it| it.len() >= 8).map(Reader) else {
            return (if start.is_some() { printed } else { rest }, None);
        };
        let length = from.count();
        let Some((record, rest)) = from.0.split_at_checked(length) else { return (printed, None) };
        *output = rest;
        (printed, Some(Self::decode(&mut Reader(record))))
    }

    fn decode(from: &mut Reader) -> Self {
        use Status::{OutOfFuel, OutOfTime, Panicked, PassedOver, Returned};
        let status = [Returned, PassedOver, Panicked, OutOfFuel, OutOfTime].get(from.count());
        let (number, numbers, count) = (from.number(), from.numbers(), from.count());
        if let Some(&status) = status {
            let path = from.numbers();
            let text = |_| (from.count(), String::from_utf8_lossy(from.bytes()).into_owned());
            let texts = (0..count).map(text).collect();
            return Self::Step(Step { status, kept: number, reached: numbers, path, texts });
        }
        let pair = |_| Operands {
            are_numbers: from.number() != 0,
            is_first_constant: from.number() != 0,
            both: [from.bytes().to_vec(), from.bytes().to_vec()],
        };
        let operands = (0..count).map(pair).collect();
        Self::Summary(Summary { work: number, features: numbers, operands })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_printed_between_records_is_kept_and_half_a_record_is_none() {
        let texts = vec![(NO_OBSERVER, "7".to_owned())];
        let step = Step { kept: 2, reached: vec![9], ..Step::new(Status::Panicked, texts) };
        let record = Record::Step(step).encode();
        let output = [b"hello", &record[..], b"bye", &record[..record.len() - 1]].concat();
        let mut rest = &output[..];
        let (b"hello", Some(Record::Step(step))) = Record::take(&mut rest) else { panic!() };
        assert_eq!((step.status, step.kept, step.reached), (Status::Panicked, 2, vec![9]));
        assert!(matches!(Record::take(&mut rest), (b"bye", None)));
        assert!(matches!(Record::take(&mut &b"only text"[..]), (b"only text", None)));
    }
}
