//! A C function's type, as the compiler spells it.
//!
//! C has no way to take a function's type apart, and parsing C would take a compiler. So the function
//! is passed where a struct is wanted, and the error says what it is.

/// The file that such an error is said to be in.
pub(super) const PROBE: &str = "oracle-probe";

pub(super) struct Prototype {
    returned: String,
    pub parameters: Vec<String>,
}

impl Prototype {
    /// What is to follow the source.
    #[inline]
    pub fn probe(name: &str) -> String {
        format!(
            "#line 1 \"{PROBE}\"\nstruct oracle_other {{ int a; }}; void oracle_take(struct oracle_other);\n\
             void oracle_probe(void) {{ oracle_take(&{name}); }}\n"
        )
    }

    /// `None` if there is no such function.
    #[inline]
    pub fn read(errors: &str) -> Option<Prototype> {
        let lines = errors.lines().filter(|line| line.starts_with(PROBE));
        let mut quoted = lines.flat_map(|line| line.split('\'').skip(1).step_by(2));
        let (returned, rest) = quoted.find_map(|text| text.split_once("(*)("))?;
        let (mut parameters, mut depth) = (vec![String::new()], 0);
        for letter in rest.chars() {
            depth +=
                i32::from(matches!(letter, '(' | '<')) - i32::from(matches!(letter, ')' | '>'));
            match letter {
                _ if depth < 0 => break,
                ',' if depth == 0 => parameters.push(String::new()),
                ' ' if parameters.last()?.is_empty() => {}
                _ => parameters.last_mut()?.push(letter),
            }
        }
        parameters.retain(|parameter| !parameter.is_empty() && parameter != "void");
        Some(Prototype { returned: returned.to_owned(), parameters })
    }

    #[inline]
    pub fn declaration(&self, name: &str) -> String {
        format!("{}{name}({})", self.returned, self.parameters.join(", "))
    }
}
