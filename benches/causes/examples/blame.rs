//! Given a function and a saved case of it, prints each bug that alone changes the output.

use std::{env, fs};

use causes::first::*;
use causes::fresh::*;
use serde_json::{Value, from_value};

fn main() {
    let [_, name, file] = &env::args().collect::<Vec<_>>()[..] else { panic!("NAME FILE") };
    let case: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let input = |at: usize| case["inputs"][at]["value"].clone();
    macro_rules! blame {
        ($($name:ident($($at:literal $(as &$type:ty)?),*),)*) => {$(
            if name == stringify!($name) {
                let all = [$name::<0>, $name::<1>, $name::<2>, $name::<4>, $name::<8>, $name::<16>];
                let outputs = all.map(|function| function($(argument!($at $($type)?)),*));
                (0..5).filter(|bug| outputs[bug + 1] != outputs[0]).for_each(|bug| println!("{bug}"));
            }
        )*};
    }
    macro_rules! argument {
        ($at:literal) => {
            from_value(input($at)).unwrap()
        };
        ($at:literal $type:ty) => {
            &from_value::<$type>(input($at)).unwrap()
        };
    }
    blame! {
        hash(0 as &Vec<_>),
        merge_ranges(0 as &Vec<_>),
        days_in_month(0, 1),
        median(0 as &Vec<_>),
        escape(0 as &String),
        parse_int(0 as &String),
        base64(0 as &Vec<_>),
        bill(0, 1, 2),
        normalize(0 as &String),
        run(0 as &Vec<_>),
        fletcher(0 as &Vec<_>),
        ordinal(0),
        fields(0 as &String),
        duration(0),
        first_char(0 as &Vec<_>),
    }
}
