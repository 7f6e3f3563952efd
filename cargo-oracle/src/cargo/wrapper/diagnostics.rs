//! Reads rustc's errors, to learn which rewritten files they are about.

use std::path::Path;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use oracle_core::__cli::Arrange;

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
///
/// One in the expansion of a macro has two places: `in_macro`, and at the call.
pub(super) fn compile_error(
    error: &Diagnostic,
    file: &Path,
    cwd: &Path,
    in_macro: bool,
) -> Option<CompileError> {
    let mut spans: Vec<_> = error.spans.iter().collect();
    spans.arrange_by_key(|span| !span.is_primary);
    let is_here = |span: &&DiagnosticSpan| normalize(&cwd.join(&span.file_name)) == file;
    let place = |span| match in_macro {
        true => expansions(span).find(is_here).unwrap_or(span),
        false => expansions(span).last().unwrap_or(span),
    };
    let mut spans: Vec<_> = spans.into_iter().map(place).collect();
    let line = spans.first().copied().filter(is_here)?.line_start;
    spans.retain(is_here);
    let places = spans.iter().map(|it| it.byte_start as usize..it.byte_end as usize).collect();
    let code = error.code.as_ref().map(|code| code.code.clone()).unwrap_or_default();
    Some(CompileError { code, message: error.message.clone(), line, places })
}

/// The span, and then the call of each macro that it was expanded from.
fn expansions(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| {
        span.expansion.as_ref().filter(|it| it.macro_decl_name.ends_with('!')).map(|it| &it.span)
    })
}
