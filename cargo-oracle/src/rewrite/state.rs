//! The code that uses a static which can change, where one mutant could leave its mark for the next.
//!
//! It goes by the text, so as to see into `thread_local!` and its like. A false alarm costs only time.

use std::ops::Range;

use super::File;
use super::catalog::State;

const CHANGING: [&str; 7] = ["mut ", "Mutex", "Lock", "Cell", "Atomic", "Lazy", "Once"];

/// Of the files of one crate.
pub fn state(files: &[&File]) -> State {
    let (mut state, mut is_untraced) = (State::default(), false);
    for home in files {
        for declared in statics(home.text()).filter(|it| home.is_code(it.start)) {
            let name = &home.text()[declared.clone()];
            state.is_everywhere |= line_before(home.text(), declared.start).contains("pub ");
            // An import that gives it another name has no module.
            let mut imports = files.iter().flat_map(|file| &file.facts.imports);
            is_untraced |= name.is_empty() || imports.any(|it| it.0.is_empty() && it.1 == name);
            for file in files.iter().filter(|_| !name.is_empty()) {
                let words = file.text().match_indices(name).map(|(at, _)| at..at + name.len());
                let words = words.filter(|word| is_word(file.text(), word));
                for word in words.filter(|word| file.is_code(word.start)) {
                    let function = file.function_at(file.source.line(word.start));
                    match function.map(|it| file.functions[it].probe) {
                        Some(probe) if file.is_entered(probe) => _ = state.functions.insert(probe),
                        _ => is_untraced |= file.path != home.path || word != declared,
                    }
                }
            }
        }
    }
    if is_untraced {
        state.functions.extend(files.iter().flat_map(|it| &it.functions).map(|it| it.probe));
    }
    state
}

impl File {
    /// Imports, comments and tests are not.
    fn is_code(&self, offset: usize) -> bool {
        !line_before(self.text(), offset).trim_start().starts_with("//")
            && self.facts.imports.iter().all(|it| it.2 != offset)
            && self.facts.uncompiled.iter().all(|it| !it.contains(&offset))
    }

    /// Whether a trace is sure to have this probe of a function if the function has run.
    fn is_entered(&self, probe: u64) -> bool {
        let site = self.sites.iter().find(|it| it.probe == probe && it.rejected.is_none());
        site.map(|it| &self.hosts[it.function])
            .is_some_and(|host| !host.is_twin && !host.is_in_macro && host.const_name.is_none())
    }
}

fn is_in_a_name(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

fn is_word(text: &str, range: &Range<usize>) -> bool {
    !text[..range.start].ends_with(is_in_a_name) && !text[range.end..].starts_with(is_in_a_name)
}

fn line_before(text: &str, offset: usize) -> &str {
    text[..offset].rsplit('\n').next().unwrap_or_default()
}

/// The names of those that can change. One that a macro is given is empty.
fn statics(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("static ").filter_map(|(at, keyword)| {
        let declared = text[at + keyword.len()..].split(['=', ';']).next()?;
        let (head, ty) = declared.split_once(':')?;
        let (["mut" | "ref", name] | [name]) = head.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_item = !text[..at].ends_with(|it| it == '\'' || is_in_a_name(it))
            && name.trim_start_matches('$').chars().all(is_in_a_name);
        // A type of the crate's own may hold any of them.
        let may_change = ty.trim_start().starts_with(char::is_uppercase)
            || CHANGING.iter().any(|word| declared.contains(word));
        let end = at + keyword.len() + head.trim_end().len();
        let start = if name.starts_with('$') { end } else { end - name.len() };
        (is_item && may_change).then_some(start..end)
    })
}
