//! The literals in the source of a package and of its path dependencies.
//!
//! They are the constants that the code compares with, and the valid examples in its tests and docs.

mod files;
mod packages;
mod scan;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::sync::locked;
use crate::vecs::CollectVec;
#[cfg(any(feature = "cli", feature = "switch"))]
pub use files::UNDER_CLI;
pub(crate) use files::names_a_file;
use scan::Literal;

/// The longest text that is also used as a piece of others.
const MAX_TOKEN: usize = 12;
const MAX_TEXT: usize = 4096;

/// Integers up to this are generated often enough as it is.
const SMALL: u128 = 16;

#[derive(Debug, Default)]
pub(crate) struct Literals {
    /// Strings and bytes that may be whole inputs.
    pub texts: Vec<Vec<u8>>,
    /// Sentences and format strings. Few are inputs, so they are tried less.
    pub messages: Vec<Vec<u8>>,
    /// Characters, and the short texts.
    pub tokens: Vec<Vec<u8>>,
    /// Texts with several numbers in them, such as dates, and only one for each arrangement.
    pub records: Vec<Vec<u8>>,
    pub ints: Vec<u128>,
    pub floats: Vec<f64>,
}

impl Literals {
    /// Those of the package at `root` and of these files of C, read once in a process. There are none
    /// if the source is gone.
    pub fn of(root: &Path, in_c: &[PathBuf]) -> Arc<Literals> {
        static READ: Mutex<Vec<(Vec<PathBuf>, Arc<Literals>)>> = Mutex::new(Vec::new());
        let (mut read, key) = (locked(&READ), [&[root.to_owned()], in_c].concat());
        if let Some((_, known)) = read.iter().find(|known| known.0 == key) {
            return known.clone();
        }
        let literals = Arc::new(Literals::read(&[root], in_c));
        read.push((key, literals.clone()));
        literals
    }

    pub fn read(roots: &[&Path], in_c: &[PathBuf]) -> Literals {
        let (mut literals, mut seen) = (Literals::default(), HashSet::new());
        for path in roots.iter().flat_map(|root| packages::source_files(root)).chain(in_c.to_vec())
        {
            let Ok(source) = fs::read(&path) else { continue };
            let mut add = |literal: Literal| {
                if seen.insert(literal.clone()) {
                    literals.add(literal);
                }
            };
            match path.extension() {
                Some(extension) if extension == "rs" => scan::rust(&source, &mut add),
                Some(extension) if extension == "md" => scan::markdown(&source, &mut add),
                _ => scan::c(&source, &mut add),
            }
        }
        let mut shapes = HashSet::new();
        let is_record = |text: &&Vec<u8>| {
            let runs = text.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
            let shape =
                runs.map(|run| if run[0].is_ascii_digit() { b'0' } else { run[0] }).collect_vec();
            shape.iter().filter(|&&byte| byte == b'0').count() > 1 && shapes.insert(shape)
        };
        literals.records = literals.texts.iter().filter(is_record).cloned().collect_vec();
        literals
    }

    fn add(&mut self, literal: Literal) {
        match literal {
            Literal::Int(int) => self.ints.extend((int > SMALL).then_some(int)),
            Literal::Float(bits) => self.floats.push(f64::from_bits(bits)),
            Literal::Text(text) if text.is_empty() || text.len() > MAX_TEXT => {}
            // `/` and `.` are needed as tokens, and each input is checked again once it is made.
            Literal::Text(text) if text.len() > 2 && names_a_file(&text) => {}
            Literal::Text(text) if is_message(&text) => self.messages.push(text),
            Literal::Text(text) => {
                self.tokens.extend((text.len() <= MAX_TOKEN).then(|| text.clone()));
                self.texts.push(text);
            }
        }
    }

    pub fn count(&self) -> usize {
        self.texts.len() + self.messages.len() + self.ints.len() + self.floats.len()
    }
}

/// It has a placeholder, or three words in a row.
fn is_message(text: &[u8]) -> bool {
    let is_word = |word: &[u8]| word.len() > 1 && word.iter().all(u8::is_ascii_alphabetic);
    let words = text.split(|&byte| byte == b' ').map(is_word).collect_vec();
    words.windows(3).any(|three| three == [true; 3])
        || (text.len() > 2 && text.windows(2).any(|pair| matches!(pair, b"{}" | b"?}")))
}
