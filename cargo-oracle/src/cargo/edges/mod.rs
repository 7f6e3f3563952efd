//! Which edges of a test binary are in the code under test, and on which lines.
//!
//! Generic code of other crates is instrumented with the crate that uses it. It must not steer a
//! search, since much of it depends on addresses and on the keys of hash tables.

mod elf;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gimli::{ColumnType, Dwarf, EndianSlice, LittleEndian};

use crate::system::paths::normalize;
use elf::Elf;

/// The values of a guard, which `callbacks.rs` has too.
const IN_HASH_TABLE: u32 = 1;
const OWN: u32 = 2;

/// The standard library compares values here on behalf of its caller.
const COMPARING: [&str; 7] = [
    "cmp.rs",
    "slice/cmp.rs",
    "slice/memchr.rs",
    "array/equality.rs",
    "ops/range.rs",
    "option.rs",
    "tuple.rs",
];

#[derive(Debug, Default)]
pub struct Edges {
    pub files: Vec<File>,
    /// Then a block may hold the code of other lines than it says.
    pub is_optimised: bool,
    /// The same program without that, if one of its suites needs it.
    pub unoptimised: Option<(PathBuf, Arc<Edges>)>,
    /// Those of the code under test.
    pub own: Vec<Edge>,
    /// What `callbacks.rs` loads.
    pub map: Vec<u8>,
}

#[derive(Debug)]
pub struct Edge {
    /// The same for all the edges of one compiled function.
    pub function: u64,
    /// What its block was compiled from.
    pub spots: Vec<Spot>,
}

#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    /// As a report names it.
    pub shown: String,
    /// Its package comes from a path.
    pub is_local: bool,
}

#[derive(Debug)]
pub struct Spot {
    /// A place in `files`.
    pub file: usize,
    pub line: usize,
    pub column: usize,
}

/// Describes a file, if it is one of the code under test.
pub(super) type Naming<'a> = &'a dyn Fn(&Path) -> Option<File>;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Own(usize),
    HashTable,
    Comparing,
    Other,
}

/// A row of the line table.
struct Row {
    address: u64,
    source: Source,
    line: usize,
    column: usize,
}

/// What is known while the line table is read.
struct Reader {
    edges: Edges,
    /// The address of each block, with the place of its guard, in order.
    blocks: Vec<(u64, usize)>,
    guards: Vec<u32>,
    /// The code whose comparisons are of interest.
    heard: Vec<Range<u64>>,
}

impl Edges {
    /// `None` if the program has no instrumented code under test, or no line table that can be read.
    pub(super) fn read(program: &[u8], name: Naming) -> Option<Edges> {
        let elf = Elf(program);
        let (guards, blocks) = (elf.section("__sancov_guards")?, elf.blocks()?);
        let count = Some(blocks.len()).filter(|&count| guards.bytes.len() == 4 * count)?;
        let mut blocks: Vec<_> = blocks.into_iter().zip(0..).collect();
        blocks.sort_unstable();
        let mut reader =
            Reader { edges: Edges::default(), blocks, guards: vec![0; count], heard: Vec::new() };
        reader.read_lines(&elf, name).ok()?;

        let Reader { mut edges, guards: values, heard, .. } = reader;
        let head = [guards.address.try_into().ok()?, count as u32, edges.own.len() as u32];
        let heard = heard.into_iter().flat_map(|range| [range.start as u32, range.end as u32]);
        edges.map =
            head.into_iter().chain(values).chain(heard).flat_map(u32::to_le_bytes).collect();
        Some(edges).filter(|edges| !edges.own.is_empty())
    }
}

impl Reader {
    fn read_lines(&mut self, elf: &Elf, name: Naming) -> gimli::Result<()> {
        let dwarf = Dwarf::load(|id| {
            let bytes = elf.section(id.name()).map_or(&[][..], |section| section.bytes);
            gimli::Result::Ok(EndianSlice::new(bytes, LittleEndian))
        })?;
        let mut units = dwarf.units();
        while let Some(header) = units.next()? {
            let unit = dwarf.unit(header)?;
            // Most of the table is of crates that are not instrumented, and it is slow to read.
            let mut ranges = dwarf.unit_ranges(&unit)?;
            let mut has_blocks = false;
            while !has_blocks && let Some(range) = ranges.next()? {
                has_blocks = !self.within(range.begin..range.end).is_empty();
            }
            let Some(program) = unit.line_program.clone().filter(|_| has_blocks) else { continue };
            let (header, mut sources) = (program.header(), Vec::new());
            for index in 0..=header.file_names().len() as u64 {
                let mut path = PathBuf::from(&*unit.comp_dir.unwrap_or_default().to_string_lossy());
                let parts =
                    header.file(index).map(|it| [it.directory(header), Some(it.path_name())]);
                for part in parts.into_iter().flatten().flatten() {
                    path.push(&*dwarf.attr_string(&unit, part)?.to_string_lossy());
                }
                sources.push(self.source_of(normalize(&path), name));
            }
            let (mut table, mut rows) = (program.rows(), Vec::new());
            while let Some((_, row)) = table.next_row()? {
                if row.end_sequence() {
                    self.add_function(&std::mem::take(&mut rows), row.address());
                } else if let Some(line) = row.line() {
                    let source = *sources.get(row.file_index() as usize).unwrap_or(&Source::Other);
                    let column = match row.column() {
                        ColumnType::Column(column) => column.get() as usize,
                        ColumnType::LeftEdge => 0,
                    };
                    rows.push(Row {
                        address: row.address(),
                        source,
                        line: line.get() as usize,
                        column,
                    });
                }
            }
        }
        Ok(())
    }

    fn source_of(&mut self, path: PathBuf, name: Naming) -> Source {
        let (files, text) = (&mut self.edges.files, path.to_string_lossy());
        if let Some((_, in_core)) = text.split_once("/library/core/src/") {
            if COMPARING.contains(&in_core) { Source::Comparing } else { Source::Other }
        } else if let Some(known) = files.iter().position(|file| file.path == path) {
            Source::Own(known)
        } else if let Some(file) = name(&path) {
            files.push(file);
            Source::Own(files.len() - 1)
        } else if text.contains("/hashbrown") {
            Source::HashTable
        } else {
            Source::Other
        }
    }

    /// The places in `blocks` of those that start in `code`.
    fn within(&self, code: Range<u64>) -> Range<usize> {
        let place = |address| self.blocks.partition_point(|block| block.0 < address);
        // What the linker has dropped is said to be at 0.
        if code.start == 0 { 0..0 } else { place(code.start)..place(code.end) }
    }

    fn add_function(&mut self, rows: &[Row], end: u64) {
        let Some(first) = rows.first() else { return };
        let (places, known) = (self.within(first.address..end), self.edges.own.len());
        for place in places.clone() {
            let (start, guard) = self.blocks[place];
            let next = self.blocks.get(place + 1).map_or(end, |next| next.0.min(end));
            let [from, to] = [start, next].map(|at| rows.partition_point(|row| row.address < at));
            // A block with no row of its own goes on with the one before.
            let rows = &rows[if from < to { from } else { from.saturating_sub(1) }..to];
            let own = |row: &Row| match row.source {
                Source::Own(file) => Some(Spot { file, line: row.line, column: row.column }),
                _ => None,
            };
            let spots: Vec<_> = rows.iter().filter_map(own).collect();
            if !spots.is_empty() {
                self.guards[guard] = OWN + self.edges.own.len() as u32;
                self.edges.own.push(Edge { function: first.address, spots });
            } else if rows.iter().any(|row| row.source == Source::HashTable) {
                self.guards[guard] = IN_HASH_TABLE;
            }
        }
        if self.edges.own.len() > known || (first.source == Source::Comparing && !places.is_empty())
        {
            self.heard.push(first.address..end);
        }
    }
}
