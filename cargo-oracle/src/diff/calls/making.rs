//! The shape of each type that an argument may have.

use oracle_core::__cli::Leaf;

use super::shape::{
    Access, Extent, Shape, Types, below, built, form, int, one_of, plain_form, text, wrapped,
};
use super::stand_ins;
use crate::diff::api::Api;
use crate::diff::api::ty::{Ty, UNIT};

/// A longer array is not made.
const LONGEST_ARRAY: usize = 1 << 16;

const NANOSECONDS: u64 = 1_000_000_000;

pub struct Shaper<'a> {
    pub api: &'a Api,
    pub types: &'a mut Types,
    /// What the function passes to a closure is all that it gives.
    pub is_visitor: bool,
}

impl Shaper<'_> {
    /// The number of a type whose values calls make.
    pub fn variable(&mut self, ty: &Ty) -> Option<usize> {
        self.api.definition(ty).and(self.api.spell(ty))?;
        let next = self.types.len();
        Some(*self.types.entry(ty.clone()).or_insert(next))
    }

    /// The error is the type that there is no way to make.
    pub fn shape(&mut self, ty: &Ty) -> Result<Shape, Ty> {
        if let Some(number) = self.variable(ty) {
            let is_simple = |it: &Ty| matches!(it, Ty::Plain(_)) || self.api.implements(it, "Copy");
            let is_copied = ty.all().iter().all(is_simple);
            return Ok(Shape::Variable {
                ty: number,
                access: if is_copied { Access::Shared } else { Access::Owned },
                is_copied,
            });
        }
        if let Some(shape) = stand_ins::shape(ty) {
            return Ok(shape);
        }
        Ok(match ty {
            &Ty::Reference { ref to, is_mutable, is_static } => match self.variable(to) {
                Some(_) if is_static => wrapped(
                    if is_mutable { "lend(@)" } else { "&*lend(@)" },
                    "Box::leak(Box::new(@))",
                    self.shape(to)?,
                ),
                Some(ty) => Shape::Variable {
                    ty,
                    access: if is_mutable { Access::Exclusive } else { Access::Shared },
                    is_copied: false,
                },
                None => self.borrowed(to, is_mutable)?,
            },
            Ty::Array(item, length) => {
                let length = length
                    .standard()
                    .0
                    .parse()
                    .ok()
                    .filter(|&it| it <= LONGEST_ARRAY)
                    .ok_or_else(|| ty.clone())?;
                wrapped(&format!("array::<_, {length}>(@)"), "@", self.list(item, Some(length))?)
            }
            Ty::Tuple(items) => {
                let holes =
                    vec!["@"; items.len()].join(", ") + if items.len() == 1 { "," } else { "" };
                built(
                    &format!("({holes})"),
                    items.iter().map(|it| self.shape(it)).collect::<Result<Vec<_>, _>>()?,
                )
            }
            Ty::Closure { inputs, output, is_pointer } => {
                self.closure(inputs, output, *is_pointer)?
            }
            Ty::Named(path, _)
                if ty.standard().0.is_empty() && !path.starts_with(&self.api.library) =>
            {
                built("Default::default()", [])
            }
            _ => self.standard(ty)?,
        })
    }

    fn list(&mut self, item: &Ty, length: Option<usize>) -> Result<Shape, Ty> {
        Ok(match item.standard().0 {
            "u8" => text(false, length.map_or(Extent::Any, Extent::Exactly)),
            _ => Shape::List(self.shape(item)?.into(), length),
        })
    }

    fn borrowed(&mut self, to: &Ty, is_mutable: bool) -> Result<Shape, Ty> {
        let (borrow, text) = (if is_mutable { "&mut " } else { "&" }, text(true, Extent::Any));
        Ok(match (to, to.standard().0) {
            (Ty::Slice(item), _) => wrapped(
                &format!("({borrow}lend(@)[..])"),
                &format!("{borrow}@"),
                self.list(item, None)?,
            ),
            (_, "str") if is_mutable => {
                wrapped("lend(String::from(@)).as_mut_str()", "&mut String::from(@)", text)
            }
            (_, "str") => text,
            (Ty::Named(path, _), "Path" | "OsStr") => built(&format!("{path}::new(@)"), [text]),
            (_, "CStr") => wrapped(
                "lend(@).as_c_str()",
                "&@",
                self.shape(&Ty::named("std::ffi::CString", []))?,
            ),
            _ => wrapped(&format!("({borrow}*lend(@))"), &format!("{borrow}@"), self.shape(to)?),
        })
    }

    /// One whose result depends only on its arguments. One with no result prints them, which is
    /// compared, and so does a visitor's.
    fn closure(&mut self, inputs: &[Ty], output: &Ty, is_pointer: bool) -> Result<Shape, Ty> {
        let typed =
            |(at, ty)| self.api.spell(ty).map_or(format!("x{at}"), |ty| format!("x{at}: {ty}"));
        let head =
            format!("|{}|", inputs.iter().enumerate().map(typed).collect::<Vec<_>>().join(", "));
        let has_debug = |ty: &Ty| {
            ty.all().iter().all(|it| {
                self.api.spell(it).is_some()
                    && (self.api.definition(it).is_none() || self.api.implements(it, "Debug"))
            })
        };
        let shown: String = (0..inputs.len())
            .filter(|&at| has_debug(&inputs[at]))
            .map(|at| format!("{{x{at}:?}} "))
            .collect();
        Ok(match (inputs, output) {
            (_, output) if *output == UNIT => {
                built(&format!("{head} println!({:?})", shown.trim_end()), [])
            }
            ([a, b], _) if a == b && output.is_named("std::cmp::Ordering") => match is_pointer {
                true => built(&format!("{head} x0.cmp(&x1)"), []),
                false => built(
                    &format!(
                        "{{ let is_reversed = @; move {head} if is_reversed {{ x1.cmp(&x0) }} else {{ x0.cmp(&x1) }} }}"
                    ),
                    [one_of("", &["false", "true"])],
                ),
            },
            _ if is_pointer => built(&format!("{head} Default::default()"), []),
            _ => match self.shape(output)? {
                result if result.variables().iter().any(|it| it.1 == Access::Owned) => {
                    let copy = if output.all().iter().all(|it| {
                        self.api.definition(it).is_none() || self.api.implements(it, "Clone")
                    }) {
                        ".clone()"
                    } else {
                        ""
                    };
                    built(&format!("{{ let result = @; move {head} result{copy} }}"), [result])
                }
                result if shown.is_empty() => built(
                    &format!("{{ let result = @; move {head} Clone::clone(&result) }}"),
                    [result],
                ),
                result => {
                    let place = format!(
                        "format!({:?}).bytes().map(usize::from).sum::<usize>() % 3",
                        shown.trim_end()
                    );
                    let result_code = format!("Clone::clone(&results[{place}])");
                    let body = match self.is_visitor {
                        true => format!("{{ println!({:?}); {result_code} }}", shown.trim_end()),
                        false => result_code,
                    };
                    let closure =
                        |results| format!("{{ let results = {results}; move {head} {body} }}");
                    let varied = form("[@, @, @]", &closure("[@, @, @]"), vec![result.clone(); 3]);
                    let constant = form(
                        "{ let it = @; [Clone::clone(&it), Clone::clone(&it), it] }",
                        &format!("|{}| @", vec!["_"; inputs.len()].join(", ")),
                        [result],
                    );
                    let forms = (!self.is_visitor).then_some(constant).into_iter().chain([varied]);
                    // Each closure has a type of its own, so the choice is one of its results.
                    wrapped(&closure("@"), "@", Shape::Choice(forms.collect()))
                }
            },
        })
    }

    fn standard(&mut self, ty: &Ty) -> Result<Shape, Ty> {
        let ((name, arguments), str) = (ty.standard(), text(true, Extent::Any));
        let path = if let Ty::Named(path, _) = ty { &**path } else { "" };
        let mut of = |ty: &Ty| self.shape(ty);
        let [u8, u16, u32, u64, u128] =
            ["u8", "u16", "u32", "u64", "u128"].map(|it| int(it).expect("it is one"));
        let new = |fields: &[Shape]| {
            built(&format!("{path}::new({})", vec!["@"; fields.len()].join(", ")), fields)
        };
        let named = |name: &str| Ty::named(name, []);
        Ok(match (name, arguments) {
            _ if path.is_empty() && int(name).is_some() => int(name).expect("it is one"),
            ("f32" | "f64", _) => {
                Shape::Leaf(Leaf::Float { is_single: name == "f32", value: 0.0 }, Extent::Any)
            }
            ("bool", _) => one_of("", &["false", "true"]),
            ("char", _) => text(true, Extent::Char),
            ("String" | "PathBuf" | "OsString", _) => built(&format!("{path}::from(@)"), [str]),
            ("CString", _) => {
                built("std::ffi::CString::new(@.replace('\\0', \"\")).unwrap()", [str])
            }
            ("Option", [item]) => Shape::Choice(
                [plain_form("None", [])]
                    .into_iter()
                    .chain(of(item).map(|it| plain_form("Some(@)", [it])))
                    .collect(),
            ),
            ("Result", [ok, error]) => {
                let ok = plain_form("Ok(@)", [of(ok)?]);
                Shape::Choice(
                    [ok].into_iter()
                        .chain(of(error).map(|it| plain_form("Err(@)", [it])))
                        .collect(),
                )
            }
            ("Vec", [item, ..]) => wrapped(
                "@",
                if item.standard().0 == "u8" { "Vec::from(@)" } else { "vec!@" },
                self.list(item, None)?,
            ),
            ("IntoIter", [item]) if path == "std::vec::IntoIter" => {
                built("@.into_iter()", [of(&Ty::named("Vec", [item.clone()]))?])
            }
            ("VecDeque" | "LinkedList" | "BinaryHeap" | "HashSet" | "BTreeSet", [item, ..]) => {
                built(&format!("{path}::from_iter(@)"), [self.list(item, None)?])
            }
            ("HashMap" | "BTreeMap", [key, value, ..]) => built(
                &format!("{path}::from_iter(@)"),
                [self.list(&Ty::Tuple(vec![key.clone(), value.clone()]), None)?],
            ),
            ("Box" | "Rc" | "Arc" | "Cow", [inner @ (Ty::Slice(_) | Ty::Plain(_)), ..])
                if matches!(inner, Ty::Slice(_)) || inner.standard().0 == "str" =>
            {
                let whole = if let Ty::Slice(item) = inner {
                    of(&Ty::named("Vec", [(**item).clone()]))?
                } else {
                    str
                };
                built(
                    &format!(
                        "{path}::<{}>::from(@)",
                        self.api.spell(inner).ok_or_else(|| ty.clone())?
                    ),
                    [whole],
                )
            }
            ("Cow", [inner]) => {
                built("std::borrow::Cow::Borrowed(@)", [of(&inner.clone().reference(false))?])
            }
            (
                "Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Mutex" | "RwLock" | "Cursor"
                | "BufReader" | "BufWriter" | "Pin" | "MaybeUninit" | "ManuallyDrop",
                [inner, ..],
            ) => new(&[of(inner)?]),
            (_, [] | [_]) if name.starts_with("Atomic") => {
                let own = Ty::plain(&name["Atomic".len()..].to_lowercase());
                built(&format!("{path}::from(@)"), [of(arguments.first().unwrap_or(&own))?])
            }
            ("Wrapping" | "Saturating" | "Reverse" | "AssertUnwindSafe", [inner]) => {
                built(&format!("{path}(@)"), [of(inner)?])
            }
            ("NonZero", [inner]) => {
                let int = self.api.spell(inner).unwrap_or_default();
                built(
                    &format!(
                        "std::num::NonZero::<{int}>::new(@).unwrap_or(std::num::NonZero::<{int}>::MAX)"
                    ),
                    [self.shape(inner)?],
                )
            }
            ("Ready", [inner]) => built("std::future::ready(@)", [of(inner)?]),
            ("Range", [end]) => built("(@..@)", [of(end)?, of(end)?]),
            ("RangeInclusive", [end]) => built("(@..=@)", [of(end)?, of(end)?]),
            ("RangeFrom", [end]) => built("(@..)", [of(end)?]),
            ("RangeTo", [end]) => built("(..@)", [of(end)?]),
            ("RangeToInclusive", [end]) => built("(..=@)", [of(end)?]),
            ("RangeFull", _) => built("(..)", []),
            ("Bound", [end]) => {
                let bounded = ["Included", "Excluded"]
                    .map(|it| of(end).map(|end| plain_form(&format!("{path}::{it}(@)"), [end])));
                Shape::Choice(
                    [plain_form("std::ops::Bound::Unbounded", [])]
                        .into_iter()
                        .chain(bounded.into_iter().flatten())
                        .collect(),
                )
            }
            ("Duration", _) => built("std::time::Duration::new(@, @)", [u64, below(NANOSECONDS)]),
            ("SystemTime", _) => {
                let form = |sign| {
                    let shown =
                        format!("std::time::UNIX_EPOCH {sign} std::time::Duration::new(@, @)");
                    form(&format!("({shown})"), &shown, [below(1 << 62), below(NANOSECONDS)])
                };
                Shape::Choice(["+", "-"].map(form).into())
            }
            ("Ipv4Addr", _) => new(&vec![u8; 4]),
            ("Ipv6Addr", _) => built("std::net::Ipv6Addr::from_bits(@)", [u128]),
            ("IpAddr", _) => {
                let [four, six] =
                    [of(&named("std::net::Ipv4Addr"))?, of(&named("std::net::Ipv6Addr"))?];
                Shape::Choice(vec![
                    plain_form("std::net::IpAddr::V4(@)", [four]),
                    plain_form("std::net::IpAddr::V6(@)", [six]),
                ])
            }
            ("SocketAddr", _) => new(&[of(&named("std::net::IpAddr"))?, u16]),
            ("SocketAddrV4", _) => new(&[of(&named("std::net::Ipv4Addr"))?, u16]),
            ("SocketAddrV6", _) => new(&[of(&named("std::net::Ipv6Addr"))?, u16, u32.clone(), u32]),
            ("Ordering", _) if path == "std::cmp::Ordering" => {
                one_of("std::cmp::Ordering::", &["Equal", "Less", "Greater"])
            }
            ("Ordering", _) => one_of(
                "std::sync::atomic::Ordering::",
                &["SeqCst", "Relaxed", "Acquire", "Release", "AcqRel"],
            ),
            ("ErrorKind", _) => one_of(
                "std::io::ErrorKind::",
                &["Other", "NotFound", "InvalidData", "UnexpectedEof", "Interrupted", "WouldBlock"],
            ),
            ("Error", _) if path == "std::io::Error" => {
                built("std::io::Error::from(@)", [of(&named("std::io::ErrorKind"))?])
            }
            ("SeekFrom", _) => Shape::Choice(vec![
                plain_form("std::io::SeekFrom::Start(@)", [u64]),
                plain_form("std::io::SeekFrom::End(@)", [of(&Ty::plain("i64"))?]),
                plain_form("std::io::SeekFrom::Current(@)", [of(&Ty::plain("i64"))?]),
            ]),
            ("Chars" | "CharIndices" | "Lines", _) if path.starts_with("std::str") => {
                built(&format!("@.{}()", name.replace("CharI", "char_i").to_lowercase()), [str])
            }
            ("ParseIntError" | "ParseFloatError", _) => built(
                &format!(
                    "\"\".parse::<{}>().unwrap_err()",
                    if name == "ParseIntError" { "u8" } else { "f32" }
                ),
                [],
            ),
            (
                "Error" | "PhantomData" | "RandomState" | "DefaultHasher" | "BuildHasherDefault",
                _,
            ) => built("Default::default()", []),
            _ => return Err(ty.clone()),
        })
    }
}
