//! Reads rustc's errors, to learn which rewritten files they are about.

use std::path::Path;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use crate::rewrite::CompileError;
use crate::system::paths::normalize;

pub(super) fn errors(stderr: &[u8]) -> Vec<Diagnostic> {
    let lines = stderr.split(|&byte| byte == b'\n');
    let parsed = lines.filter_map(|line| serde_json::from_slice::<Diagnostic>(line).ok());
    parsed
        .filter(|said| matches!(said.level, DiagnosticLevel::Error | DiagnosticLevel::Ice))
        .collect()
}

/// The error, if it is reported in `file`. Relative names start from `cwd`.
pub(super) fn compile_error(error: &Diagnostic, file: &Path, cwd: &Path) -> Option<CompileError> {
    let mut spans: Vec<_> = error.spans.iter().collect();
    spans.sort_by_key(|span| !span.is_primary);
    let mut spans: Vec<_> = spans.into_iter().map(outside_macros).collect();
    let is_here = |span: &&DiagnosticSpan| normalize(&cwd.join(&span.file_name)) == file;
    let line = spans.first().copied().filter(is_here)?.line_start;
    spans.retain(is_here);
    let places = spans.iter().map(|it| it.byte_start as usize..it.byte_end as usize).collect();
    let code = error.code.as_ref().map(|code| code.code.clone()).unwrap_or_default();
    Some(CompileError { code, message: error.message.clone(), line, places })
}

/// No site is in a macro's definition, so only the call can be to blame.
fn outside_macros(span: &DiagnosticSpan) -> &DiagnosticSpan {
    match &span.expansion {
        Some(expansion) if expansion.macro_decl_name.ends_with('!') => {
            outside_macros(&expansion.span)
        }
        _ => span,
    }
}
