//! A C function as a suite declares it, and the files and flags that it is built from.

use std::path::Path;

use super::values::Shape;
use crate::foreign::launch::split;

const CPP: [&str; 7] = ["cc", "cpp", "cxx", "C", "hh", "hpp", "hxx"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passed {
    Value,
    Shared,
    Mutable,
}

#[derive(Debug)]
pub struct CFunction {
    /// `file:function`.
    pub text: String,
    /// As it is written in Rust.
    pub signature: &'static str,
    pub parameters: Vec<(&'static str, Passed, Shape)>,
    pub returned: Shape,
    pub sources: Vec<String>,
    pub include: Vec<String>,
    pub flags: Vec<String>,
    pub libraries: Vec<String>,
}

/// The value of `c_sources` and its like.
#[diagnostic::on_unimplemented(
    message = "this option takes strings, not a `{Self}`",
    label = "give a string, or an array of them"
)]
pub trait Strings {
    fn strings(&self) -> Vec<String>;
}

macro_rules! strings {
    ($([$($generics:tt)*] $type:ty: $it:ident => $strings:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Strings for $type {
            #[inline]
            fn strings(&self) -> Vec<String> {
                let $it = self;
                $strings
            }
        }
    )*};
}

strings! {
    [] str: it => vec![it.to_owned()];
    [] String: it => vec![it.clone()];
    [T: Strings + ?Sized] &T: it => T::strings(it);
    [T: Strings] [T]: it => it.iter().flat_map(T::strings).collect();
    [T: Strings] Vec<T>: it => it[..].strings();
    [T: Strings, const N: usize] [T; N]: it => it[..].strings();
}

#[inline]
pub(super) fn is_cpp(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| CPP.contains(&extension))
}

/// Splits as a shell would. A quote that is not closed is left for the compiler to refuse.
#[inline]
pub(super) fn words(text: &str) -> Vec<String> {
    let words = split(text).unwrap_or_else(|| vec![text.into()]);
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

impl CFunction {
    #[inline]
    pub(super) fn file_and_name(&self) -> (&str, &str) {
        self.text.rsplit_once(':').unwrap_or(("", &self.text))
    }

    /// The sources beside the function's own file. A folder stands for those in it.
    #[inline]
    pub(super) fn other_sources(&self, root: &Path) -> Vec<String> {
        let mut sources = Vec::new();
        for source in &self.sources {
            let Ok(entries) = root.join(source).read_dir() else {
                sources.push(source.clone());
                continue;
            };
            let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
            let is_source =
                |name: &String| name.ends_with(".c") || (is_cpp(name) && !name.contains(".h"));
            let mut names: Vec<_> = names.filter(is_source).collect();
            names.sort();
            sources.extend(
                names.iter().map(|name| format!("{}/{name}", source.trim_end_matches('/'))),
            );
        }
        let real = |file: &str| root.join(file).canonicalize().unwrap_or_else(|_| file.into());
        let mut seen = vec![real(self.file_and_name().0)];
        sources.retain(|source| {
            let is_new = !seen.contains(&real(source));
            seen.push(real(source));
            is_new
        });
        sources
    }

    #[inline]
    pub(super) fn compiler_flags(&self) -> Vec<String> {
        let include = self.include.iter().map(|folder| format!("-I{folder}"));
        include.chain(self.flags.iter().flat_map(|flags| words(flags))).collect()
    }

    /// A name is looked for as the linker does, and a path is taken as it is.
    #[inline]
    pub(super) fn library_flags(&self) -> Vec<String> {
        let is_path = |it: &str| it.contains('/') || it.ends_with(".a") || it.ends_with(".o");
        self.libraries
            .iter()
            .map(|it| if is_path(it) { it.clone() } else { format!("-l{it}") })
            .collect()
    }
}
