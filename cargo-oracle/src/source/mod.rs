//! Reads Rust source as the compiler will see it.

pub mod calls;
pub mod cfg;
pub mod checks;
pub mod comments;
pub mod declarations;
pub mod index;
pub mod macros;
pub mod modules;
pub mod parsers;
pub mod predicate;
pub mod regions;
pub mod tokens;

use std::collections::HashSet;

use quote::ToTokens;
use syn::Type;

pub use cfg::Cfg;
pub use declarations::{Declaration, ItemKind, declarations};
pub use modules::{Folders, ModuleFile};
pub use predicate::Predicate;
pub use regions::{Region, Regions};

/// The compiler passes over one at the start of a file, and takes no encoding but UTF-8.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

pub fn type_name(of: &Type) -> String {
    match of {
        Type::Path(path) => {
            path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
        }
        Type::Reference(reference) => format!("&{}", type_name(&reference.elem)),
        Type::TraitObject(object) => format!("dyn {}", squeezed(&object.bounds)),
        other => squeezed(other),
    }
}

/// The names and keywords in `node`.
fn words(node: &impl ToTokens) -> HashSet<String> {
    let text = node.to_token_stream().to_string();
    text.split(|it: char| !it.is_alphanumeric() && it != '_').map(Into::into).collect()
}

/// The tokens of `node` without spaces or comments.
pub fn squeezed(node: &impl ToTokens) -> String {
    node.to_token_stream().to_string().split_whitespace().collect()
}
