//! The kinds of item in a suite. An item's key in the lock is its kind and then its name.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// With the attributes that say what the inputs are.
    Signature,
    Implementation,
    /// A file in another language.
    Reference,
    Invariant,
    Relation,
    Example,
    Mutant,
    Assumption,
    Waiver,
    Normaliser,
    Comparison,
}

/// Each with its noun, and its attribute or method of the builder.
const KINDS: [(Kind, &str, &str); 11] = [
    (Kind::Signature, "signature", ""),
    (Kind::Implementation, "implementation", "implementation"),
    (Kind::Reference, "reference", ""),
    (Kind::Invariant, "invariant", "invariant"),
    (Kind::Relation, "relation", "relation"),
    (Kind::Example, "example", "example"),
    (Kind::Mutant, "mutant", "mutant"),
    (Kind::Assumption, "assumption", "assume"),
    (Kind::Waiver, "waiver", "waive"),
    (Kind::Normaliser, "normaliser", "normalize"),
    (Kind::Comparison, "comparison", "compare"),
];

impl Kind {
    pub fn of_attribute(name: &str) -> Option<Self> {
        KINDS.iter().find(|it| it.2 == name).map(|it| it.0)
    }

    pub fn of_key(key: &str) -> Option<Self> {
        KINDS.iter().find(|it| key.split(' ').next() == Some(it.1)).map(|it| it.0)
    }

    pub fn noun(self) -> &'static str {
        KINDS.iter().find(|it| it.0 == self).map_or("", |it| it.1)
    }

    pub fn key(self, name: &str) -> String {
        format!("{} {name}", self.noun()).trim_end().to_owned()
    }

    /// A suite checks less with one of these than without.
    pub fn excuses(self) -> bool {
        matches!(self, Self::Assumption | Self::Waiver | Self::Normaliser | Self::Comparison)
    }
}

/// As in "the invariant `sorted`".
pub fn phrase(key: &str) -> String {
    match key.split_once(' ') {
        Some((noun, name)) => format!("the {noun} `{name}`"),
        None if key == "signature" => "the signature, or an attribute of an input,".to_owned(),
        None => format!("the {key}"),
    }
}
