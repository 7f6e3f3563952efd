//! Seeds for the library's own types. Each holds what it takes to make the same value in both
//! versions, and prints as the code that does.

use std::collections::BTreeMap;

use super::ways::{Way, constructor, literal, step};
use super::{Code, Unit, in_version, joined};
use crate::diff::api::{Api, Form, Function, Own, Ty};

/// More methods than this are not used to vary a value.
const MAX_STEPS: usize = 24;

enum Recipe {
    /// A function of `revisions` that reads each version's value from the same bytes.
    Bytes(&'static str),
    Ways {
        starts: Vec<Way>,
        steps: Vec<Way>,
    },
}

/// Where an argument goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Call,
    /// In making another value. There a `usize` is kept small, since it is most often a capacity, and
    /// the library's types are boxed, since they may hold themselves.
    Inside,
}

pub struct Seeds<'a> {
    apis: &'a [Api; 2],
    withdrawn: &'a BTreeMap<Unit, String>,
    /// In the order in which they became possible.
    recipes: Vec<(&'a String, Recipe)>,
}

impl<'a> Seeds<'a> {
    pub fn new(apis: &'a [Api; 2], withdrawn: &'a BTreeMap<Unit, String>) -> Self {
        let mut seeds = Self { apis, withdrawn, recipes: Vec::new() };
        let mut pending: Vec<_> =
            apis[1].types.keys().filter(|key| apis[0].types.contains_key(*key)).collect();
        // A type may be made of others, so they are tried until no more can be.
        while let Some((place, recipe)) =
            pending.iter().enumerate().find_map(|(place, key)| Some((place, seeds.recipe(key)?)))
        {
            seeds.recipes.push((pending.remove(place), recipe));
        }
        for place in 0..seeds.recipes.len() {
            let key = seeds.recipes[place].0;
            let (all, changes) = (seeds.starts(key), seeds.steps(key));
            if let Recipe::Ways { starts, steps } = &mut seeds.recipes[place].1 {
                // Those that need no value of this type stay first, which is where a recursion ends.
                let later: Vec<_> = all
                    .into_iter()
                    .filter(|way| starts.iter().all(|known| known.name != way.name))
                    .collect();
                starts.extend(later);
                *steps = changes;
            }
        }
        seeds
    }

    pub fn number(&self, key: &str) -> Option<usize> {
        self.recipes.iter().position(|recipe| recipe.0 == key)
    }

    fn types(&self, key: &str) -> [&'a Own; 2] {
        self.apis.each_ref().map(|api| &api.types[key])
    }

    fn is_withdrawn(&self, key: &str, name: &str) -> bool {
        self.withdrawn.contains_key(&Unit::Way(key.to_owned(), name.to_owned()))
    }

    fn recipe(&self, key: &str) -> Option<Recipe> {
        let by_trait = |name: &str, function| {
            let has = self.types(key).iter().all(|own| own.traits.contains(name));
            (has && !self.is_withdrawn(key, function)).then_some(Recipe::Bytes(function))
        };
        let starts = self.starts(key);
        // A constructor that takes nothing gives only one value.
        let is_varied =
            self.types(key)[1].is_open || starts.iter().any(|way| !way.parameters[1].is_empty());
        let ways = (!starts.is_empty()).then_some(Recipe::Ways { starts, steps: Vec::new() });
        let by_serde = by_trait("Deserialize", "deserialized");
        by_trait("Arbitrary", "arbitrary").or(if is_varied {
            ways.or(by_serde)
        } else {
            by_serde.or(ways)
        })
    }

    fn is_usable(&self, key: &str, way: &Way) -> bool {
        let seed =
            |parameters: &Vec<Ty>| self.ty(&Ty::Tuple(parameters.clone()), Destination::Inside);
        let [old, new] = way.parameters.each_ref().map(seed);
        old.is_ok() && old == new && !self.is_withdrawn(key, &way.name)
    }

    fn starts(&self, key: &str) -> Vec<Way> {
        let types = self.types(key);
        let mut ways: Vec<_> =
            types[1].variants.iter().filter_map(|variant| literal(types, variant)).collect();
        if !types.iter().all(|own| own.is_open) {
            let defaults = types.iter().all(|own| own.traits.contains("Default")).then(|| Way {
                name: format!("<{key} as Default>::default"),
                parameters: Default::default(),
                code: types.map(|own| format!("<{}>::default()", own.path)),
                shown: format!("{}::default()", types[1].name),
            });
            ways = self.calls(key, constructor).chain(defaults).collect();
            ways.dedup_by(|a, b| a.name == b.name);
        }
        ways.retain(|way| self.is_usable(key, way));
        ways
    }

    fn steps(&self, key: &str) -> Vec<Way> {
        let is_closed = !self.types(key)[1].is_open;
        self.calls(key, step)
            .filter(|way| is_closed && self.is_usable(key, way))
            .take(MAX_STEPS)
            .collect()
    }

    /// The functions for which `code` gives a way in both versions.
    fn calls(
        &self,
        key: &str,
        code: fn(&Ty, &Function) -> Option<String>,
    ) -> impl Iterator<Item = Way> {
        let this = Ty::Own(key.to_owned());
        self.apis[1].functions.iter().filter_map(move |(name, new)| {
            let both = [self.apis[0].functions.get(name)?, new];
            let [Some(old_code), Some(new_code)] =
                both.map(|function| code(&this, function).filter(|_| function.obstacle.is_none()))
            else {
                return None;
            };
            let parameters = both.map(|function| {
                function
                    .parameters
                    .iter()
                    .skip(function.has_receiver.into())
                    .map(|it| it.1.clone())
                    .collect::<Vec<_>>()
            });
            let callee = if new.has_receiver {
                format!(".{}", name.rsplit("::").next()?)
            } else {
                name.clone()
            };
            let arguments = if new.form == Form::Constant {
                String::new()
            } else {
                format!("({})", vec!["@"; parameters[1].len()].join(", "))
            };
            Some(Way {
                name: name.clone(),
                parameters,
                code: [old_code, new_code],
                shown: callee + &arguments,
            })
        })
    }

    pub fn write(&self, code: &mut Code) {
        for (number, (key, recipe)) in self.recipes.iter().enumerate() {
            let paths = self.types(key).map(|own| own.path.as_str());
            let heads = [0, 1].map(|version| {
                format!(
                    "fn make{number}_{version}(seed: &Seed{number}) -> {} {{",
                    in_version(paths[version], version)
                )
            });
            match recipe {
                Recipe::Bytes(function) => {
                    let unit = Unit::Way((*key).clone(), (*function).into());
                    let new = in_version(paths[1], 1);
                    let shown = if self.types(key)[1].traits.contains("Debug") {
                        "format!(\"{it:?}\")".into()
                    } else {
                        format!("{key:?}.into()")
                    };
                    code.add(Some(&unit), format!(
                        "type Seed{number} = revisions::Bytes<Reader{number}>; pub struct Reader{number}; impl revisions::Reader for Reader{number} {{ \
                         fn describe(u: &mut Unstructured) -> arbitrary::Result<String> {{ revisions::{function}::<{new}>(u).map(|it| {shown}) }} }}"
                    ));
                    heads.iter().for_each(|head| {
                        code.add(Some(&unit), format!("{head} seed.read(revisions::{function}) }}"))
                    });
                }
                Recipe::Ways { starts, steps } => {
                    self.write_ways(code, (number, key), &heads, starts, steps)
                }
            }
        }
    }

    fn write_ways(
        &self,
        code: &mut Code,
        (number, key): (usize, &str),
        heads: &[String; 2],
        starts: &[Way],
        steps: &[Way],
    ) {
        let unit = |way: &Way| Unit::Way(key.to_owned(), way.name.clone());
        let filled = |template: &str, argument: &dyn Fn(usize) -> String| {
            let mut pieces = template.split('@');
            let first = pieces.next().unwrap_or_default().to_owned();
            pieces.enumerate().fold(first, |text, (at, piece)| text + &argument(at) + piece)
        };
        let lists = [("Start", starts), ("Step", steps)];
        for (name, ways) in lists.into_iter().filter(|(_, ways)| !ways.is_empty()) {
            code.add(None, format!("#[derive(Arbitrary)] pub enum {name}{number} {{"));
            for (at, way) in ways.iter().enumerate() {
                let seed = self
                    .ty(&Ty::Tuple(way.parameters[1].clone()), Destination::Inside)
                    .unwrap_or_default();
                code.add(Some(&unit(way)), format!("W{at}({seed}),"));
            }
            code.add(None, format!("}} impl std::fmt::Debug for {name}{number} {{ fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{ match self {{"));
            for (at, way) in ways.iter().enumerate() {
                let format = way.shown.replace('{', "{{").replace('}', "}}").replace('@', "{:?}");
                let arguments = joined((0..way.parameters[1].len()).map(|at| format!("it.{at}")));
                code.add(
                    Some(&unit(way)),
                    format!("Self::W{at}(it) => write!(f, {format:?}, {arguments}),"),
                );
            }
            code.add(None, "} } }");
        }
        let step_type =
            if steps.is_empty() { "[(); 0]".to_owned() } else { format!("Vec<Step{number}>") };
        code.add(None, format!(
            "#[derive(Arbitrary)] pub struct Seed{number}(Start{number}, {step_type}); impl std::fmt::Debug for Seed{number} {{ \
             fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{ write!(f, \"{{:?}}\", self.0)?; self.1.iter().try_for_each(|step| write!(f, \"{{step:?}}\")) }} }}"
        ));
        for (version, head) in heads.iter().enumerate() {
            let arms = |code: &mut Code, name: &str, ways: &[Way]| {
                for (at, way) in ways.iter().enumerate() {
                    let argument = |at: usize| {
                        self.make(&way.parameters[version][at], &format!("(&it.{at})"), version)
                    };
                    code.add(
                        Some(&unit(way)),
                        format!(
                            "{name}{number}::W{at}(it) => {{ {} }}",
                            filled(&in_version(&way.code[version], version), &argument)
                        ),
                    );
                }
            };
            code.add(
                Some(&unit(&starts[0])),
                format!(
                    "{head} let mut value: {} = match &seed.0 {{",
                    in_version(&self.types(key)[version].path, version)
                ),
            );
            arms(code, "Start", starts);
            code.add(None, "};");
            if !steps.is_empty() {
                code.add(None, "for step in &seed.1 { match step {");
                arms(code, "Step", steps);
                code.add(None, "} }");
            }
            code.add(Some(&unit(&starts[0])), "value }");
        }
    }
}
