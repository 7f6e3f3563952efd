//! Every call that can be written against one version: of its functions, and of what its types allow.

use std::collections::{BTreeMap, BTreeSet};

use super::associated::associated;
use super::draft::{Draft, Role, holes};
use super::instance::{Instance, instances};
use super::literals::literals;
use super::traits::special;
use crate::diff::api::ty::{Bindings, Bound, Ty};
use crate::diff::api::{Api, Callee, Function};

/// How many instances of one generic type get its methods, and how many types one may be made of.
const MOST_OF_A_TYPE: usize = 6;
const LARGEST_TYPE: usize = 8;

/// The modules whose traits need no path.
const IN_PRELUDE: [&str; 5] = ["clone", "cmp", "convert", "default", "iter"];

/// With why each of the other functions has none.
pub fn drafts(
    api: &Api,
    functions: &[Function],
    has_json: bool,
) -> (Vec<Draft>, BTreeMap<String, String>) {
    let (mut drafts, mut obstacles) = (Vec::new(), BTreeMap::new());
    let mut done: Vec<Vec<Instance>> = vec![Vec::new(); functions.len()];
    let mut add = |at: usize, given: &Bindings, drafts: &mut Vec<Draft>| {
        let function = &functions[at];
        for instance in instances(api, function, given) {
            if !done[at].contains(&instance) {
                match of_instance(api, function, &instance, has_json) {
                    Ok(more) => drafts.extend(more),
                    Err(why) => _ = obstacles.insert(function.name.clone(), why),
                }
                done[at].push(instance);
            }
        }
    };
    let mut members: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (at, function) in functions.iter().enumerate() {
        if let Some(Ty::Named(path, _)) = function.self_type().map(Ty::without_reference) {
            members.entry(path).or_default().push(at);
        }
        if function.is_ours {
            add(at, &Bindings::new(), &mut drafts);
        }
    }
    // Each type that a call takes or gives gets its own methods, whatever its arguments are.
    let (mut known, mut counts) = (BTreeSet::new(), BTreeMap::new());
    let mut pending: Vec<_> = api
        .types
        .iter()
        .filter(|(_, it)| it.is_ours && it.parameters.is_empty())
        .map(|it| Ty::named(it.0, []))
        .collect();
    for next in 0.. {
        for ty in std::mem::take(&mut pending) {
            let (Some(definition), Ty::Named(path, _), true) =
                (api.definition(&ty), &ty, !known.contains(&ty))
            else {
                continue;
            };
            let count = counts.entry(path.clone()).or_insert(0);
            if *count == MOST_OF_A_TYPE || ty.all().len() > LARGEST_TYPE || api.spell(&ty).is_none()
            {
                continue;
            }
            *count += 1;
            for &at in members.get(&**path).into_iter().flatten() {
                let (function, mut given) = (&functions[at], Bindings::new());
                let is_basic = function.generics.parameters.len() <= definition.parameters.len();
                if (function.is_ours || is_basic)
                    && function
                        .self_type()
                        .is_some_and(|it| it.without_reference().unify(&ty, &mut given))
                {
                    add(at, &given, &mut drafts);
                }
            }
            drafts
                .extend(definition.variants.iter().flat_map(|variant| literals(api, &ty, variant)));
            known.insert(ty);
        }
        let Some(draft) = drafts.get(next) else { break };
        // A dependency's functions would lead on through all of its types.
        if draft.is_ours || draft.role == Role::Literal {
            pending.extend(
                draft.inputs.iter().flat_map(|it| &it.1).chain([&draft.output]).flat_map(Ty::all),
            );
        }
    }
    (drafts, obstacles)
}

fn unnamed(api: &Api, ty: &Ty) -> String {
    format!("no type was found for `{}`", ty.label(&api.library))
}

fn of_instance(
    api: &Api,
    function: &Function,
    instance: &Instance,
    has_json: bool,
) -> Result<Vec<Draft>, String> {
    if function.is_unsafe {
        return Err("it is unsafe".into());
    }
    let draft = Draft {
        name: function.name.clone(),
        role: Role::Function,
        self_type: instance.self_type.clone(),
        arguments: instance.arguments.clone(),
        inputs: instance.inputs.iter().map(|(name, ty)| (name.clone(), Ok(ty.clone()))).collect(),
        output: instance.output.clone(),
        code: String::new(),
        shown: String::new(),
        is_ours: function.is_ours,
        place: function.place.clone(),
    };
    if let (Some(ty), Some(of_trait)) = (&instance.self_type, &instance.of_trait) {
        let spelled = api.spell(ty).ok_or_else(|| unnamed(api, ty))?;
        if let Some(special) = special(of_trait, ty, &spelled, &draft, function, has_json) {
            return special;
        }
    }
    Ok(vec![ordinary(api, function, instance, draft)?])
}

fn ordinary(
    api: &Api,
    function: &Function,
    instance: &Instance,
    mut draft: Draft,
) -> Result<Draft, String> {
    let arguments: Vec<_> =
        instance.arguments.iter().map(|it| api.spell(it).unwrap_or("_".into())).collect();
    let arguments = if arguments.iter().all(|it| it == "_") {
        String::new()
    } else {
        format!("::<{}>", arguments.join(", "))
    };
    let (count, mut method) = (instance.inputs.len(), None);
    let path = match (&function.callee, &instance.self_type) {
        (Callee::Path(path), _) => path.clone(),
        (Callee::Member { name, .. }, ty) => {
            let ty = ty.as_ref().expect("a member has a type");
            let spelled = api.spell(ty).ok_or_else(|| unnamed(api, ty))?;
            let has_receiver = instance.inputs.first().is_some_and(|it| {
                it.0 == "self" && api.definition(it.1.without_reference()).is_some()
            });
            let of_trait = instance.of_trait.as_ref().map(Bound::standard);
            let is_in_scope = of_trait
                .is_none_or(|it| it == "Clone" || it.ends_with("Iterator") && it != "IntoIterator");
            method = (has_receiver && is_in_scope).then_some(name);
            if has_receiver
                && of_trait.is_none_or(|it| {
                    matches!(it, "AsRef" | "Deref" | "IntoIterator" | "Error" | "")
                })
            {
                draft.role = Role::Accessor;
            }
            match (&instance.of_trait, ty) {
                (Some(it), _) => format!(
                    "<{spelled} as {}>::{name}",
                    api.spell_named(&it.path, &it.arguments, "")
                        .ok_or(format!("`{}` can't be named", it.path))?
                ),
                (None, Ty::Named(path, arguments))
                    if spelled.contains('<') || arguments.is_empty() =>
                {
                    format!(
                        "{}::{name}",
                        api.spell_named(path, arguments, "::").unwrap_or_default()
                    )
                }
                (None, _) => format!("<{spelled}>::{name}"),
            }
        }
    };
    draft.code = match (function.is_called, function.is_static) {
        (true, _) => format!("{path}{arguments}({})", holes(0..count)),
        (false, is_static) => format!("{}{path}", if is_static { "&" } else { "" }),
    };
    let ty = instance.self_type.as_ref();
    draft.shown = match (method, instance.of_trait.as_ref().map(Bound::standard), ty) {
        (Some(name), ..) => format!("@.{name}{arguments}({})", holes(1..count)),
        (_, Some("IntoIterator"), Some(Ty::Named(..))) => "@0.into_iter()".into(),
        (_, Some("FromIterator"), Some(ty @ Ty::Named(path, given)))
            if api.definition(ty).is_some() =>
        {
            format!("{}::from_iter(@0)", api.spell_named(path, given, "::").unwrap_or_default())
        }
        (_, Some("From"), Some(ty @ Ty::Named(path, given)))
            if api.definition(ty).is_some()
                && matches!(&instance.inputs[0].1, Ty::Named(_, it) if it.is_empty()) =>
        {
            format!("{}::from(@0)", api.spell_named(path, given, "::").unwrap_or_default())
        }
        (_, Some("FromStr"), Some(ty)) => {
            format!("@0.parse::<{}>()", api.spell(ty).unwrap_or_default())
        }
        (_, Some("Default"), Some(Ty::Named(path, given)))
            if given.is_empty() || api.spell(&given[0]).is_some() =>
        {
            format!("{}::default()", api.spell_named(path, given, "::").unwrap_or_default())
        }
        _ => IN_PRELUDE.iter().fold(draft.code.clone(), |code, it| {
            code.replacen(&format!(" as std::{it}::"), " as ", 1)
        }),
    };

    // A future is awaited, and a closure is called.
    let bounds = instance.output.all().into_iter().take(3).find_map(|it| match it {
        Ty::Opaque(bounds) | Ty::Dyn(bounds) => Some(bounds),
        _ => None,
    });
    let is_bare = matches!(instance.output, Ty::Opaque(_))
        || matches!(instance.output.standard().0, "Box" | "Pin");
    let bound = bounds.filter(|_| is_bare).and_then(|all| {
        all.into_iter()
            .find(|it| it.associated("Output").is_some() && it.standard().starts_with('F'))
    });
    let is_future = api.implements(&instance.output, "Future");
    if function.is_async || is_future || bound.as_ref().is_some_and(|it| it.standard() == "Future")
    {
        (draft.code, draft.shown, draft.role) =
            (format!("block_on({})", draft.code), format!("{}.await", draft.shown), Role::Function);
        if is_future && !function.is_async {
            draft.output = associated(api, &instance.output, "Output", &[], 0);
        }
    } else if let Some(bound) = &bound {
        let more = holes(count..count + bound.arguments.len());
        (draft.code, draft.shown) =
            (format!("({})({more})", draft.code), format!("({})({more})", draft.shown));
        draft
            .inputs
            .extend(bound.arguments.iter().map(|it| ("argument".to_owned(), Ok(it.clone()))));
    }
    if let Some(output) =
        bound.as_ref().and_then(|it| it.associated("Output")).filter(|_| !function.is_async)
    {
        draft.output = output.clone();
    }
    Ok(draft)
}
