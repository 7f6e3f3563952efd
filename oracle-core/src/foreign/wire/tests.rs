use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{CallRequest, Numbers, parse, read};
use crate::value::tests::Shape;

fn written(value: &impl Serialize) -> Result<String, String> {
    let mut request = CallRequest::default();
    request.push(value);
    request.refusal.map_or(Ok(request.text), |refusal| Err(refusal.1.to_string()))
}

fn received<T: DeserializeOwned + Debug>(text: &str) -> Result<T, String> {
    read(&parse(text).unwrap(), Numbers::Apart).map_err(|error| error.to_string())
}

#[track_caller]
fn spelt<T: Debug + Serialize + DeserializeOwned>(value: T, text: &str) {
    assert_eq!(written(&value).unwrap(), text);
    assert_eq!(format!("{:?}", received::<T>(text).unwrap()), format!("{value:?}"));
}

#[test]
fn each_kind_of_value_has_its_spelling() {
    spelt([(1_u64 << 53) - 1, 1 << 53], r#"[9007199254740991,{"$int":"9007199254740992"}]"#);
    spelt(i128::MIN, r#"{"$int":"-170141183460469231731687303715884105728"}"#);
    spelt([1.0, -0.0, 1e300, f64::NAN], r#"[1.0,-0.0,1e300,{"$float":"NaN"}]"#);
    spelt("é\"\n😀".to_owned(), r#""\u00e9\"\u000a\ud83d\ude00""#);
    spelt([None, Some(None), Some(Some(1))], r#"[null,{"Some":null},1]"#);
    spelt(Some(Some(None::<u8>)), r#"{"Some":{"Some":null}}"#);
    spelt([Shape::Unit, Shape::Newtype(None)], r#"["Unit",{"Newtype":null}]"#);
    spelt(Shape::Tuple(0.5, 'a'), r#"{"Tuple":{"$tuple":[0.5,"a"]}}"#);
    spelt(Shape::Struct { next: Box::new(Shape::Unit) }, r#"{"Struct":{"next":"Unit"}}"#);
    spelt(BTreeMap::from([("$set".to_owned(), [1_u8])]), r#"{"$$set":{"$bytes":[1]}}"#);
    spelt(BTreeMap::from([((1, 2), 3)]), r#"{"$map":[[{"$tuple":[1,2]},3]]}"#);
}

#[test]
fn an_empty_collection_keeps_its_kind() {
    spelt(Vec::<u8>::new(), r#"{"$bytes":[]}"#);
    spelt(Vec::<BTreeSet<u8>>::new(), "[]");
    spelt(Box::<[BTreeSet<u8>]>::default(), "[]");
    spelt(BTreeSet::<u8>::new(), r#"{"$set":[]}"#);
    spelt(HashSet::<String>::new(), r#"{"$set":[]}"#);
    spelt(HashMap::<String, u8>::new(), "{}");
    spelt(HashMap::<u8, String>::new(), r#"{"$map":[]}"#);
}

#[test]
fn a_number_changes_its_kind_only_if_nothing_is_lost() {
    assert_eq!(received("[3.0, -0.0, 1.152921504606847e18]"), Ok([3, 0, 1_u64 << 60]));
    assert_eq!(received(&format!("[3, {:.0}]", 1e300)), Ok([3.0, 1e300]));
    assert_eq!(received(&u128::MAX.to_string()), Ok(u128::MAX));
    assert_eq!(received(r#"{"-1": 2}"#), Ok(BTreeMap::from([(-1, 2)])));
    assert!(received::<f64>("9007199254740993").unwrap_err().contains("no float is exactly"));
    for wrong in ["3.5", "256", "-1", "true", "\"3\"", "null", r#"{"$float":"NaN"}"#] {
        assert!(received::<u8>(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn no_field_of_a_result_is_dropped() {
    assert!(received::<Shape>(r#"{"Struct":{"next":"Unit"}}"#).is_ok());
    let error = received::<Shape>(r#"{"Struct":{"next":"Unit","more":1}}"#).unwrap_err();
    assert_eq!(error, "it has a field that the Rust type lacks");
}

/// `lossy` is refused for this reason, and `whole` is read.
#[track_caller]
fn loses<T: DeserializeOwned + Debug>(lossy: &str, why: &str, whole: &str) {
    assert_eq!(received::<T>(lossy).unwrap_err(), why);
    received::<T>(whole).unwrap();
}

#[test]
fn no_repeat_is_dropped() {
    loses::<HashSet<u8>>("[1,1,2]", "it repeats the item 1", "[2,1]");
    loses::<BTreeSet<u8>>(r#"{"$set":[1,1.0]}"#, "it repeats the item 1.0", "[1.0]");
    loses::<Vec<Option<BTreeSet<u8>>>>("[[1],[2,2]]", "it repeats the item 2", "[[1],[1]]");
    loses::<BTreeSet<BTreeSet<u8>>>("[[1,2],[2,1]]", "it repeats the item [2, 1]", "[[1],[2]]");
    loses::<BTreeSet<Vec<u8>>>("[[1],[1]]", "it repeats the item [1]", "[[1,2],[2,1],[3,3]]");
    let (twice, spelt) = (r#"{"a":1,"a":2}"#, r#"{"1":1,"1.0":2}"#);
    loses::<HashMap<String, u8>>(twice, r#"it repeats the key "a""#, spelt);
    loses::<BTreeMap<u8, u8>>(spelt, r#"it repeats the key "1.0""#, r#"{"1":1,"2":1}"#);
    loses::<serde_json::Value>(twice, r#"it repeats the key "a""#, r#"{"a":[1,1]}"#);
    let (keys, other) = (r#"{"$map":[[[1],0],[[1],0]]}"#, r#"{"$map":[[[1],0],[[1,1],0]]}"#);
    loses::<BTreeMap<Vec<u8>, u8>>(keys, "it repeats the key [1]", other);
    loses::<(VecDeque<u8>, HashSet<u8>)>("[[1,1],[1,1]]", "it repeats the item 1", "[[1,1],[1]]");
    received::<([u8; 2], Box<[u8]>)>("[[1,1],[1,1]]").unwrap();
}

#[test]
#[allow(dead_code, reason = "the fields are only printed")]
fn nothing_is_dropped_from_what_serde_buffers() {
    #[derive(Debug, Deserialize)]
    #[serde(tag = "is")]
    enum Tagged {
        Unit,
        List { of: Vec<u64>, note: Option<String> },
        Set { of: BTreeSet<u64> },
        Float { of: f64 },
    }
    #[derive(Debug, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        inner: Inner,
    }
    #[derive(Debug, Deserialize)]
    struct Inner {
        #[serde(default)]
        a: u8,
    }
    let lacks = r#"it has a field that the Rust type lacks, "b""#;
    let list = r#"{"is":"List","of":[1,1,9007199254740993],"note":null}"#;
    loses::<Tagged>(r#"{"is":"Unit","b":null}"#, lacks, list);
    loses::<Flat>(r#"{"a":0,"b":"x"}"#, lacks, r#"{"a":0}"#);
    let both = r#"[{"is":"List","of":[1,1]},{"is":"Set","of":[1,1]}]"#;
    loses::<Vec<Tagged>>(both, "it repeats the item 1", r#"[{"is":"Set","of":[1]}]"#);
    let tag_last = r#"[{"of":[1,1],"is":"List"},{"of":[1,1],"is":"Set"}]"#;
    loses::<Vec<Tagged>>(tag_last, "it repeats the item 1", r#"[{"of":[1,1],"is":"List"}]"#);
    let float = |int: u64| format!(r#"{{"is":"Float","of":{int}}}"#);
    loses::<Tagged>(&float((1 << 53) + 1), "no float is exactly 9007199254740993", &float(1 << 53));
}

#[test]
fn a_debug_that_hides_a_collection_neither_hides_a_loss_nor_feigns_one() {
    #[derive(Deserialize)]
    struct Hidden<T>(T);
    impl<T> Debug for Hidden<T> {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("..")
        }
    }
    loses::<Hidden<BTreeSet<u8>>>("[1,1]", "it repeats the item 1", "[1,2]");
    received::<Hidden<VecDeque<u8>>>("[1,1]").unwrap();
}

#[test]
fn a_malformed_line_is_refused() {
    let deep = "[".repeat(100_000);
    let lines = ["", "[1,]", "[1 2]", "1 2", "NaN", "1e999", "{1:2}", "\"\\é\"", "\"\\", &deep];
    for line in lines.into_iter().chain([r#"{"$ref":1}"#, r#"{"a":1,"$set":[]}"#]) {
        assert!(parse(line).is_err(), "{line}");
    }
    assert!(parse(r#""\ud83d""#).is_ok() && received::<String>(r#""\ud83d""#).is_err());
}

#[test]
fn deep_nesting_is_refused() {
    let nest = |depth| (0..depth).fold(Shape::Unit, |next, _| Shape::Struct { next: next.into() });
    assert!(received::<Shape>(&written(&nest(100)).unwrap()).is_ok());
    assert_eq!(written(&nest(101)).unwrap_err(), "it is nested more than 100 deep");
}
