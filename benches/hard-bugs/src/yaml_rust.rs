use oracle_core::prelude::*;
use yaml_rust::{Yaml, YamlEmitter, YamlLoader};

#[invariant]
pub fn an_emitted_string_loads_as_itself(text: &str) -> bool {
    let (string, mut emitted) = (Yaml::String(text.to_owned()), String::new());
    YamlEmitter::new(&mut emitted).dump(&string).unwrap();
    YamlLoader::load_from_str(&emitted).is_ok_and(|documents| documents == [string])
}
