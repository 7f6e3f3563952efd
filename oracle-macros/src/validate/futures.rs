//! Mistakes with `async`.

use syn::Result;

use crate::model::{Member, Role, Suite, as_sync, takes_async_fn};
use crate::tokens::{refuse, text};

pub fn suite(suite: &Suite) -> Result<()> {
    let members = suite.members.iter().flat_map(|member| &member.function.attrs);
    let mut attributes = suite.attributes.iter().chain(members);
    if let Some(test) = attributes.find(|attribute| text(attribute.path()).ends_with("::test")) {
        return refuse(
            test,
            "the macro writes the test; remove this, and name the runtime in an option, as in `runtime = \"tokio\"`",
        );
    }
    if let Some(option) = suite.options.find("runtime").filter(|_| !suite.has_futures()) {
        return refuse(
            option,
            "nothing in this suite is `async`; make the signature so, or remove `runtime`",
        );
    }
    let mut adapted = suite.listed.iter().filter(|listed| as_sync(listed).is_some());
    match adapted.next().filter(|_| !suite.signature.is_async) {
        Some(adapted) => refuse(
            adapted,
            "`sync` lets a function join an `async fn` signature; list this one as it is",
        ),
        None => suite.members.iter().try_for_each(|member| self::member(suite, member)),
    }
}

fn member(suite: &Suite, member: &Member) -> Result<()> {
    let Some(keyword) = &member.function.sig.asyncness else { return Ok(()) };
    match (&member.role, member.parameters().first()) {
        (Role::Assume | Role::Normalize | Role::Compare | Role::Waive(_), _) => {
            refuse(keyword, "only implementations, mutants and checks can be `async`; remove this")
        }
        // A runtime can't block on one future from inside another.
        (Role::Relation | Role::Example, Some(f))
            if suite.interface.is_none() && suite.calls_are_async() && !takes_async_fn(f) =>
        {
            refuse(f, "an `async` check awaits the implementation; write `impl AsyncFn(…) -> …`")
        }
        _ => Ok(()),
    }
}
