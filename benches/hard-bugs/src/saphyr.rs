use oracle_core::prelude::*;
use saphyr::{LoadableYamlNode, Scalar, Yaml, YamlEmitter};

#[invariant]
pub fn an_emitted_string_loads_as_itself(text: &str) -> bool {
    let (string, mut emitted) = (Yaml::Value(Scalar::String(text.into())), String::new());
    YamlEmitter::new(&mut emitted).dump(&string).unwrap();
    Yaml::load_from_str(&emitted).is_ok_and(|documents| documents == [string])
}
