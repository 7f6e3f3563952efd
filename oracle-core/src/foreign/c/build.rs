//! From a suite's C function to the program that calls it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::cache::{Cache, Made, is_system};
use super::compiler::{Compiler, Sanitizers, first_errors, variable};
use super::function::{CFunction, is_cpp};
use super::glue::{Check, Glue, WRITERS};
use super::prototype::{PROBE, Prototype};
use crate::foreign::incidents::Loss;

/// Without optimisation no read is dropped, and each error has its own line. Rust does not fuse a
/// multiplication with an addition. What is never called need not link.
const FLAGS: [&str; 7] = [
    "-O0",
    "-gdwarf-4",
    "-fno-builtin",
    "-ffp-contract=off",
    "-ffunction-sections",
    "-fdata-sections",
    "-fasynchronous-unwind-tables",
];

/// A variable that was never set then has the same wrong value each time.
const FILL: &str = "-ftrivial-auto-var-init=pattern";
const COVERAGE: &str = "-fsanitize-coverage=trace-pc,trace-cmp";

/// With fixed addresses, a frame means the same in each worker. What is bound at the start is not
/// bound again after each fork.
const LINKING: &[&str] = if cfg!(target_vendor = "apple") {
    &["-Wl,-dead_strip"]
} else {
    &["-Wl,--gc-sections,-z,now", "-no-pie"]
};

const DRIVER: &str = concat!(
    include_str!("driver/state.h"),
    include_str!("driver/deaths.c"),
    include_str!("driver/coverage.c"),
    include_str!("driver/values.c"),
    include_str!("driver/child.c"),
    include_str!("driver/parent.c"),
);

pub(super) struct Program {
    pub path: PathBuf,
    pub sanitizers: Sanitizers,
    pub has_coverage: bool,
    /// The user's sources and headers.
    pub sources: Vec<PathBuf>,
}

pub(super) struct Build<'a> {
    function: &'a CFunction,
    root: &'a Path,
    cache: Cache,
    sources: Vec<String>,
    pub c: Compiler,
    cpp: Option<Compiler>,
    has_coverage: bool,
}

impl From<io::Error> for Loss {
    #[inline]
    fn from(error: io::Error) -> Loss {
        let what = format!("has nowhere to be built: {error}");
        Loss::Unusable {
            what,
            cure: "make the target folder writable, or name one of your own in TMPDIR",
        }
    }
}

#[inline]
fn uncompiled(errors: String) -> Loss {
    let is_missing = ["No such file", "not found"].iter().any(|words| errors.contains(words));
    Loss::Unusable {
        what: format!("does not compile:\n{}", first_errors(&errors)),
        cure: match is_missing {
            true => {
                "paths are relative to the package root; name the folders of headers in `c_include`"
            }
            false => "mend the source, or give the flags that it needs in `c_flags`",
        },
    }
}

#[inline]
fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

impl<'a> Build<'a> {
    #[inline]
    pub fn new(
        function: &'a CFunction,
        root: &'a Path,
        is_guided: bool,
    ) -> Result<Build<'a>, Loss> {
        let (file, name) = function.file_and_name();
        let is_name = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        if file.is_empty() || file.contains(['"', '\n']) || !is_name {
            let what = "names no file and function".into();
            return Err(Loss::Unusable { what, cure: "write it as `c = \"file.c:function\"`" });
        } else if !cfg!(unix) {
            let what = "needs Linux or macOS".into();
            return Err(Loss::Unusable { what, cure: "run this suite there, or under WSL" });
        }
        let (sources, c) = (function.other_sources(root), Compiler::find(false, root)?);
        let has_cpp = is_cpp(file) || sources.iter().any(|source| is_cpp(source));
        let cpp = has_cpp.then(|| Compiler::find(true, root)).transpose()?;
        let has_coverage = is_guided && c.accepts(COVERAGE);
        Ok(Build { function, root, cache: Cache::new(root), sources, c, cpp, has_coverage })
    }

    #[inline]
    pub fn program(&self, sanitizers: Sanitizers) -> Result<Program, Loss> {
        // The driver is first, since it finds the user's variables after its own.
        let mut objects = vec![self.driver(sanitizers)?, self.call(sanitizers)?];
        for source in &self.sources {
            let compiler = self.compiler(source);
            let mut flags = self.flags(compiler, sanitizers);
            flags.push(format!(
                "-Dmain=oracle_main_{:x}",
                crate::text::stable_hash(source.as_bytes())
            ));
            flags.push("-w".into());
            let compile =
                |object: &Path| compiler.compile(&flags, source, "", object).map_err(uncompiled);
            objects.push(self.cache.get(&self.recipe(compiler, &flags, source), &compile)?);
        }
        let sources = objects[1..].iter().flat_map(|object| &object.sources);
        let mut sources: Vec<_> =
            sources.filter(|it| !is_system(it)).map(|it| self.root.join(it)).collect();
        sources.retain(|it| it.exists());
        sources.sort();
        sources.dedup();
        let path = self.link(&objects, sanitizers)?.path;
        Ok(Program { path, sanitizers, has_coverage: self.has_coverage, sources })
    }

    /// Those that the user gave.
    #[inline]
    pub fn given_flags(&self, compiler: &Compiler) -> Vec<String> {
        let mut flags = [compiler.flags.clone(), self.function.compiler_flags()].concat();
        // These would hide a failed check of the signature, or fail the code that has those.
        let starts = ["-Werror", "-pedantic", "-Wfatal-errors", "-fmax-errors", "-ferror-limit"];
        let is_about_warnings =
            |it: &str| it == "-w" || starts.iter().any(|start| it.starts_with(start));
        let is_for_the_other =
            |it: &str| it.starts_with("-std=") && it.contains("++") != (compiler.language == "c++");
        flags.retain(|flag| !is_about_warnings(flag) && !is_for_the_other(flag));
        flags
    }

    #[inline]
    fn compiler(&self, file: &str) -> &Compiler {
        self.cpp.as_ref().filter(|_| is_cpp(file)).unwrap_or(&self.c)
    }

    #[inline]
    fn flags(&self, compiler: &Compiler, sanitizers: Sanitizers) -> Vec<String> {
        let mut flags = owned(&[&FLAGS, sanitizers.flags()].concat());
        flags.extend(compiler.accepts(FILL).then(|| FILL.to_owned()));
        flags.extend(self.has_coverage.then(|| COVERAGE.to_owned()));
        flags.extend(self.given_flags(compiler));
        flags.push("-fdiagnostics-color=never".into());
        flags
    }

    #[inline]
    fn recipe(&self, compiler: &Compiler, flags: &[String], input: &str) -> String {
        format!("{} {:?} {flags:?} {input}", compiler.identity, self.root)
    }

    #[inline]
    fn driver(&self, sanitizers: Sanitizers) -> Result<Made, Loss> {
        let mut flags = self.given_flags(&self.c);
        flags.retain(|flag| {
            ["-m", "--target=", "--sysroot="].iter().any(|start| flag.starts_with(start))
        });
        flags.extend(owned(&[
            "-O1",
            "-std=gnu11",
            "-w",
            "-fno-builtin",
            "-fasynchronous-unwind-tables",
        ]));
        let parts = [
            ("ADDRESS", sanitizers == Sanitizers::Both),
            ("UNDEFINED", sanitizers != Sanitizers::Neither),
            ("COVERAGE", self.has_coverage),
        ];
        flags.extend(parts.iter().filter(|part| part.1).map(|part| format!("-DORACLE_{}", part.0)));
        let compile =
            |object: &Path| self.c.compile(&flags, "-", DRIVER, object).map_err(uncompiled);
        self.cache.get(&format!("{} {flags:?} {DRIVER}", self.c.identity), &compile)
    }

    /// The function's own file, with the code that calls it.
    #[inline]
    fn call(&self, sanitizers: Sanitizers) -> Result<Made, Loss> {
        let (function, (file, name)) = (self.function, self.function.file_and_name());
        let compiler = self.compiler(file);
        let flags = self.flags(compiler, sanitizers);
        let source = format!("#define main oracle_main\n#include \"{file}\"\n");
        let compile = |object: &Path| {
            let prototype = self.prototype(compiler, &flags, &source)?;
            let mismatch = |why: &str| Loss::Unusable {
                what: format!(
                    "does not match the signature\n  Rust: {}\n  C:    {}\n{why}",
                    function.signature,
                    prototype.declaration(name)
                ),
                cure: "change the signature and convert in a closure, or call the function from a few lines of C that match",
            };
            // Otherwise an `inline` function is compiled nowhere.
            let is_alone = self.sources.is_empty() && self.cpp.is_none();
            let external = if is_alone {
                format!("extern __typeof__({name}) {name};\n")
            } else {
                String::new()
            };
            let mut absent = Vec::new();
            loop {
                let glue =
                    Glue::new(function, &prototype, &absent).map_err(|why| mismatch(&why))?;
                let whole = format!("{source}{external}{}", glue.code);
                let errors = match compiler.compile(&flags, "-", &whole, object) {
                    Ok(read) => {
                        return self
                            .check_definitions(&flags)
                            .map(|()| [read, self.sources.clone()].concat());
                    }
                    Err(errors) => errors,
                };
                match glue.failed(&errors) {
                    Some(Check::Wants(what)) => return Err(mismatch(what)),
                    Some(Check::HasField(field)) => absent.push(field.clone()),
                    None => return Err(uncompiled(errors)),
                }
            }
        };
        let made_by = WRITERS.concat();
        self.cache.get(&self.recipe(compiler, &flags, &format!("{function:?} {made_by}")), &compile)
    }

    /// A source that does not include the header may define the function with another type.
    #[inline]
    fn check_definitions(&self, flags: &[String]) -> Result<(), Loss> {
        let (file, name) = self.function.file_and_name();
        let has_name = |it: &&String| {
            fs::read(self.root.join(it)).is_ok_and(|it| String::from_utf8_lossy(&it).contains(name))
        };
        for source in self.sources.iter().filter(has_name) {
            let both = owned(&["-w", "-fsyntax-only", "-include", file, source]);
            let errors =
                self.compiler(source).run(&[flags, &both].concat(), "").err().unwrap_or_default();
            let is_conflict =
                |it: &str| it.contains("conflicting") && it.contains(&format!("'{name}'"));
            if errors.lines().any(is_conflict) {
                return Err(Loss::Unusable {
                    what: format!("has another type in {source}:\n{}", first_errors(&errors)),
                    cure: "make the declaration agree with the definition",
                });
            }
        }
        Ok(())
    }

    #[inline]
    fn prototype(
        &self,
        compiler: &Compiler,
        flags: &[String],
        source: &str,
    ) -> Result<Prototype, Loss> {
        let (file, name) = self.function.file_and_name();
        let flags =
            [flags, &owned(&["-w", "-fsyntax-only", "-x", compiler.language, "-"])].concat();
        let errors = compiler
            .run(&flags, &format!("{source}{}", Prototype::probe(name)))
            .err()
            .unwrap_or_default();
        let own = errors.split(PROBE).next().unwrap_or_default();
        if own.contains("error") || own.len() == errors.len() {
            return Err(uncompiled(own.to_owned()));
        }
        Prototype::read(&errors).ok_or_else(|| Loss::Unusable {
            what: format!("was not found: {file} declares no function `{name}`"),
            cure: "check the name; call a macro or an overloaded function from a few lines of C",
        })
    }

    #[inline]
    fn link(&self, objects: &[Made], sanitizers: Sanitizers) -> Result<Made, Loss> {
        let compiler = self.cpp.as_ref().unwrap_or(&self.c);
        let given =
            [self.given_flags(compiler), variable("LDFLAGS"), self.function.library_flags()]
                .concat();
        let found =
            given.iter().filter_map(|flag| flag.strip_prefix("-L")).filter(|it| !it.is_empty());
        let found: Vec<_> = found.map(|folder| self.root.join(folder)).collect();
        let mut flags = owned(&[sanitizers.flags(), LINKING].concat());
        flags.extend(found.iter().map(|folder| format!("-Wl,-rpath,{}", folder.display())));
        flags.extend(given.iter().cloned().chain(owned(&["-lm", "-pthread", "-w"])));
        let paths: Vec<_> =
            objects.iter().map(|it| it.path.to_string_lossy().into_owned()).collect();
        let link = |program: &Path| {
            let output = owned(&["-o", &program.to_string_lossy()]);
            compiler.run(&[&paths[..], &flags, &output].concat(), "").map_err(unlinked)?;
            // A static library is copied into the program, so each that may have been is a source.
            let mut libraries = Vec::new();
            for flag in &given {
                let Some(name) = flag.strip_prefix("-l").map(|name| format!("lib{name}.a")) else {
                    libraries.extend(Some(flag.clone()).filter(|it| self.root.join(it).is_file()));
                    continue;
                };
                let system = compiler.run(&[format!("-print-file-name={name}")], "");
                libraries.extend(system.ok().map(|path| path.trim().to_owned()));
                libraries
                    .extend(found.iter().map(|it| it.join(&name).to_string_lossy().into_owned()));
            }
            Ok(libraries)
        };
        // An object's name says what it was made from.
        let names: Vec<_> = objects.iter().map(|object| object.path.file_name()).collect();
        self.cache.get(&self.recipe(compiler, &flags, &format!("{names:?}")), &link)
    }
}

#[inline]
fn unlinked(errors: String) -> Loss {
    let is_named =
        |line: &&str| line.contains("undefined reference to") || line.contains("undefined symbol");
    let names = errors.lines().filter(is_named).filter_map(|line| line.rsplit([' ', '`']).next());
    let mut names: Vec<_> = names.map(|name| name.trim_end_matches('\'').to_owned()).collect();
    names.sort();
    names.dedup();
    let what = match &names[..] {
        [] => format!("does not link:\n{}", first_errors(&errors)),
        _ => format!("does not link: nothing defines {}", crate::text::quoted(&names)),
    };
    Loss::Unusable {
        what,
        cure: "name the files that it needs in `c_sources`, and the libraries in `c_libraries`",
    }
}
