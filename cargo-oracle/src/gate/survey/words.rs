//! Source in another language as its tokens, less comments and layout.

/// With comments and strings as C has them.
const LIKE_C: [&str; 12] =
    ["js", "mjs", "cjs", "ts", "java", "c", "h", "cc", "cpp", "go", "kt", "cs"];

/// Digests of this are stored, so what it gives for any source must never change. In a language that
/// it does not know, only blank lines are left out.
pub fn words_of(text: &str, extension: &str) -> Vec<String> {
    let is_python = extension == "py";
    if !is_python && !LIKE_C.contains(&extension) {
        return text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
    }
    let (mut words, mut rest, mut depth) = (Vec::<String>::new(), text, 0_usize);
    let (is_script, mut outermost) = (extension.ends_with("js") || extension == "ts", 0);
    let (mut indents, mut line_start) = (vec![0], Some(0));
    while let Some(first) = rest.chars().next() {
        let length = comment_length(rest, is_python).unwrap_or(0);
        if length > 0 || first.is_whitespace() || (first == '\\' && rest[1..].starts_with('\n')) {
            line_start = match first {
                '\n' if depth == 0 => Some(0),
                _ => line_start.map(|column| column + 1),
            };
            rest = &rest[length.max(if first == '\\' { 2 } else { first.len_utf8() })..];
            continue;
        }
        // Python's blocks go by indentation, but not by its width.
        if let Some(column) = line_start.take().filter(|_| is_python) {
            indents.retain(|&outer| outer < column);
            indents.push(column);
            words.push(format!("\n{}", indents.len()));
        }
        let (word, after) = rest.split_at(word_length(rest, words.last(), is_python));
        rest = after;
        match word {
            "(" | "[" | "{" => {
                depth += 1;
                outermost = if depth == 1 { words.len() } else { outermost };
            }
            // Formatters of JavaScript add these, or take them away.
            ";" if is_script && rest.trim_start_matches(' ').starts_with(['\n', '}', '/']) => {
                continue;
            }
            ">" if is_script
                && matches!(&words[..], [.., a, _, b, c] if [a, b, c] == ["(", ")", "="]) =>
            {
                words.remove(words.len() - 2);
                words.remove(words.len() - 3);
            }
            ")" | "]" | "}" => {
                depth = depth.saturating_sub(1);
                if words.last().is_some_and(|last| last == ",")
                    && !(is_python && word == ")" && is_tuple_of_one(&words))
                {
                    words.pop();
                }
            }
            _ => {}
        }
        // Those of Python wrap a long line in brackets.
        if is_python && word == ")" && depth == 0 && only_wraps(&words, outermost, rest) {
            words.remove(outermost);
            continue;
        }
        let is_docstring = word.len() >= 6
            && (word.starts_with("\"\"\"") || word.starts_with("'''"))
            && words.last().is_some_and(|last| last.starts_with('\n'))
            && rest.trim_start_matches(' ').starts_with('\n');
        match word.strip_prefix('\'').and_then(|word| word.strip_suffix('\'')) {
            _ if is_docstring => drop(words.pop()),
            Some(inside) if !inside.contains(['"', '\'']) && (is_python || is_script) => {
                words.push(format!("\"{inside}\""));
            }
            _ => words.push(word.to_owned()),
        }
    }
    words
}

/// Whether the brackets from `start` on hold all of a statement's value. `rest` follows them.
fn only_wraps(words: &[String], start: usize, rest: &str) -> bool {
    let is_lead =
        |lead: &String| ["return", "=", "if", "elif", "while", "import"].contains(&&**lead);
    let is_compared = |it: &String| ["=", "!", "<", ">"].contains(&&**it);
    let is_whole = matches!(&words[..start.min(words.len())], [.., before, lead] if is_lead(lead) && !is_compared(before));
    is_whole
        && matches!(&words[start..], [open, _, ..] if open == "(")
        && rest.trim_start_matches(' ').starts_with(['\n', ':', '#'])
}

fn comment_length(text: &str, is_python: bool) -> Option<usize> {
    if text.starts_with(if is_python { "#" } else { "//" }) {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    text.strip_prefix("/*").filter(|_| !is_python)?.find("*/").map(|end| end + 4)
}

fn word_length(text: &str, last: Option<&String>, is_python: bool) -> usize {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let follows_value = last.is_some_and(|last| {
        last != "return" && last.ends_with(|c: char| is_name(c) || ")]\"'`".contains(c))
    });
    let quotes = ["\"\"\"", "'''", "\"", "'", "`", "/"];
    let is_quote = |quote: &&&str| {
        text.starts_with(**quote) && (**quote != "/" || !(is_python || follows_value))
    };
    let Some(quote) = quotes.iter().find(is_quote) else {
        let name = text.find(|c| !is_name(c)).unwrap_or(text.len());
        return name.max(text.chars().next().map_or(0, char::len_utf8));
    };
    let mut inside = text.char_indices().skip(quote.len());
    while let Some((at, c)) = inside.next() {
        if c == '\\' {
            inside.next();
        } else if text[at..].starts_with(quote) {
            return at + quote.len();
        }
    }
    text.len()
}

/// Whether words that end in a comma are `(x,`, and not those of a call.
fn is_tuple_of_one(words: &[String]) -> bool {
    let mut depth = 0;
    for (at, word) in words.iter().enumerate().rev().skip(1) {
        match (&**word, depth) {
            (",", 0) => return false,
            ("(", 0) => {
                let before = at.checked_sub(1).map_or("", |at| &words[at]);
                let is_name = before.starts_with(|c: char| c.is_alphabetic() || c == '_');
                return !is_name
                    || ["return", "in", "yield", "else", "or", "and"].contains(&before);
            }
            (")" | "]" | "}", _) => depth += 1,
            ("(" | "[" | "{", _) => depth -= 1,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_comments_are_left_out() {
        for (extension, a, b) in [
            (
                "py",
                "def f(a,b):\n  return g(a,'x')\n",
                "# Top\ndef f(\n    a,\n    b,\n):\n    \"\"\"Doc.\"\"\"\n\n    return g(a, \"x\")  # why\n",
            ),
            (
                "mjs",
                "export const f=(a)=>[a/2,'x']",
                "/* Top */\nexport const f = (a) => [\n  a / 2, // half\n  \"x\",\n]",
            ),
            ("py", "def f():\n  return a + b\n", "def f():\n  return (\n    a\n    + b\n  )\n"),
            ("js", "f(x => x)\ng()\n", "f((x) => x);\ng();\n"),
            ("rb", "a\nb", "a\n\nb\n"),
        ] {
            assert_eq!(words_of(a, extension), words_of(b, extension));
        }
    }

    #[test]
    fn all_else_is_kept() {
        for (extension, a, b) in [
            ("py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n"),
            ("py", "x = '#' + a", "x = '#' + b"),
            ("py", "x = a // 2", "x = a // 3"),
            ("py", "return (a,)\n", "return (a)\n"),
            ("py", "x = (a + b) * c\n", "x = a + b * c\n"),
            ("py", "x = \"\"\"a\"\"\"\n", "x = \"\"\"b\"\"\"\n"),
            ("js", "s.split(/\\//).map(f)", "s.split(/\\//).map(g)"),
            ("js", "`a // b`", "`a // c`"),
            ("java", "'a' + 1", "\"a\" + 1"),
        ] {
            assert_ne!(words_of(a, extension), words_of(b, extension));
        }
    }
}
