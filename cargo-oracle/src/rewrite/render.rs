//! Writes a file with its sites' forms spliced in, and every line where it was.

use std::ops::Range;

use super::link::TWINS;
use super::site::Fragment;
use super::text::METAVARIABLE;
use super::{File, RUNTIME};

pub struct Rendered {
    pub text: String,
    /// Where each site went, by its index. An inner site comes before the one around it.
    pub(super) sites: Vec<(usize, Range<usize>)>,
}

struct Renderer<'a> {
    file: &'a File,
    runtime: String,
    line: usize,
    out: Rendered,
}

impl File {
    /// Leaves out the sites that were withdrawn.
    pub fn render(&self, edition: &str) -> Rendered {
        // In 2015 a leading `::` means the crate's root. Later it is needed under `no_implicit_prelude`.
        let root = if edition == "2015" { "" } else { "::" };
        let out = Rendered { text: String::new(), sites: Vec::new() };
        let mut renderer =
            Renderer { file: self, runtime: format!("{root}{RUNTIME}"), line: 1, out };
        renderer.source(0..self.source.text.len(), 0);
        if self.has_appendix {
            // A macro names the runtime through `$crate`, since it may be expanded in any other.
            renderer.out.text += &format!(
                "\n#[doc(hidden)] pub extern crate {RUNTIME}; pub(crate) struct {TWINS};\n"
            );
        }
        renderer.out
    }
}

impl Renderer<'_> {
    /// Writes `range`, with those sites in it whose index is `first` or more.
    fn source(&mut self, range: Range<usize>, first: usize) {
        let sites = &self.file.sites;
        let next_from = |index: usize, offset: usize| {
            index + sites[index..].partition_point(|site| site.range.start < offset)
        };
        let mut offset = range.start;
        let mut index = next_from(first, offset);
        while let Some(site) = sites.get(index).filter(|site| site.range.start < range.end) {
            if site.rejected.is_none() && site.range.end <= range.end {
                self.copy(offset..site.range.start);
                self.site(index);
                offset = site.range.end;
            }
            index = next_from(index + 1, offset);
        }
        self.copy(offset..range.end);
    }

    fn site(&mut self, index: usize) {
        let site = &self.file.sites[index];
        let (start, host) = (self.out.text.len(), &self.file.hosts[site.function]);
        for piece in &site.form {
            match piece {
                Fragment::Text(text) if host.is_in_macro => {
                    self.out.text +=
                        &text.replace(&format!("'{METAVARIABLE}"), "$").replace(METAVARIABLE, "$");
                }
                Fragment::Text(text) => self.out.text += text,
                Fragment::Source(range) => self.source(range.clone(), index + 1),
                Fragment::Runtime if host.is_in_macro => {
                    self.out.text += &format!("$crate::{RUNTIME}::site")
                }
                Fragment::Runtime => self.out.text += &format!("{}::site", self.runtime),
                Fragment::Probe if host.is_in_macro => {
                    self.out.text +=
                        &format!("$crate::{RUNTIME}::site::started({:#x})", site.probe);
                }
                Fragment::Probe => self.out.text += &format!("{:#x}", site.probe),
            }
        }
        self.out.sites.push((index, start..self.out.text.len()));
    }

    /// A form drops what lay between its operands, so this first makes up for lost line breaks.
    fn copy(&mut self, range: Range<usize>) {
        let source = &self.file.source;
        let (first, last) = (source.line(range.start), source.line(range.end));
        self.out.text += &"\n".repeat(first.saturating_sub(self.line));
        self.line = self.line.max(first) + (last - first);
        self.out.text += &source.text[range];
    }
}
