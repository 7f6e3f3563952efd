//! The system's C or C++ compiler, and what it can check.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, fs};

use super::cache::is_system;
use super::function::words;
use crate::foreign::incidents::Loss;
use crate::order::Arrange;
use crate::sync::locked;

/// Variables that change what a compiler finds.
const SEARCHED: [&str; 5] =
    ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "SDKROOT"];

const MAX_ERROR_LINES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sanitizers {
    Both,
    /// AddressSanitizer also needs more address space than some limits leave.
    Undefined,
    Neither,
}

impl Sanitizers {
    pub const BEST_FIRST: [Sanitizers; 3] = [Self::Both, Self::Undefined, Self::Neither];

    #[inline]
    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Both => {
                &["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
            }
            Self::Undefined => {
                &["-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
            }
            Self::Neither => &[],
        }
    }
}

pub(super) struct Compiler {
    words: Vec<String>,
    /// As `-x` takes it.
    pub language: &'static str,
    /// From the environment.
    pub flags: Vec<String>,
    /// All that tells it from another compiler.
    pub identity: String,
    root: PathBuf,
}

#[inline]
pub(super) fn variable(name: &str) -> Vec<String> {
    words(&env::var(name).unwrap_or_default())
}

impl Compiler {
    #[inline]
    pub fn find(is_cpp: bool, root: &Path) -> Result<Compiler, Loss> {
        let mut words =
            Some(variable("CC")).filter(|it| !it.is_empty()).unwrap_or(vec!["cc".into()]);
        if is_cpp {
            // The two must have the same sanitizers.
            let beside = |word: &String| {
                let (folder, name) = word.split_at(word.rfind('/').map_or(0, |at| at + 1));
                let name = name.replace("clang", "clang++").replace("gcc", "g++");
                format!("{folder}{}", if name == "cc" { "c++" } else { &name })
            };
            words = Some(variable("CXX"))
                .filter(|it| !it.is_empty())
                .unwrap_or(words.iter().map(beside).collect());
        }
        let (language, flags) = if is_cpp { ("c++", "CXXFLAGS") } else { ("c", "CFLAGS") };
        let (mut flags, root) = (variable(flags), root.to_owned());
        // Only the suite, which the gate locks, may turn a check off.
        flags.retain(|flag| !flag.starts_with("-fno-sanitize"));
        let mut compiler = Compiler { words, language, flags, identity: String::new(), root };
        let version = compiler.ask(&["--version"]).map_err(|why| Loss::Unusable {
            what: format!(
                "needs a {} compiler, and `{}` did not run: {why}",
                language.to_uppercase(),
                compiler.name()
            ),
            cure: "install gcc or clang, or name a compiler in CC, or in CXX for C++",
        })?;
        compiler.identity =
            format!("{:?} {version} {:?}", compiler.words, SEARCHED.map(env::var_os));
        Ok(compiler)
    }

    #[inline]
    pub fn name(&self) -> String {
        self.words.join(" ")
    }

    /// What a question that needs no source gets. Each is asked once in a process.
    #[inline]
    fn ask(&self, arguments: &[&str]) -> Result<String, String> {
        type Answers = Vec<(String, Result<String, String>)>;
        static ANSWERS: Mutex<Answers> = Mutex::new(Vec::new());
        let (question, mut answers) = (format!("{:?} {arguments:?}", self.words), locked(&ANSWERS));
        if let Some((_, answer)) = answers.iter().find(|known| known.0 == question) {
            return answer.clone();
        }
        let answer = self.run(&arguments.iter().map(|&it| it.to_owned()).collect::<Vec<_>>(), "");
        answers.push((question, answer.clone()));
        answer
    }

    #[inline]
    pub fn accepts(&self, flag: &str) -> bool {
        self.ask(&[flag, "-E", "-x", self.language, "-"]).is_ok()
    }

    /// Whether the sanitizers' libraries are installed too.
    #[inline]
    pub fn has(&self, sanitizers: Sanitizers) -> bool {
        // With no `main`, so that there is no need of a source or of a place for the program.
        let empty = ["-x", self.language, "-", "-Wl,--defsym=main=0", "-o", "/dev/null"];
        let empty =
            if cfg!(target_os = "linux") { &empty[..] } else { &["-fsyntax-only", "-x", "c", "-"] };
        self.ask(&[sanitizers.flags(), empty].concat()).is_ok()
    }

    /// Gives its output, or else its errors.
    #[inline]
    pub fn run(&self, arguments: &[String], input: &str) -> Result<String, String> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).args(arguments).current_dir(&self.root);
        command.env("LC_ALL", "C").env("PWD", &self.root);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| error.to_string())?;
        let _its_errors_say_why = child.stdin.take().map(|mut it| it.write_all(input.as_bytes()));
        let output = child.wait_with_output().map_err(|error| error.to_string())?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        match output.status.success() {
            true => Ok(text(&output.stdout)),
            false if output.stderr.is_empty() => Err(output.status.to_string()),
            false => Err(text(&output.stderr)),
        }
    }

    /// Compiles the file `source`, or else `input`, and gives the files that it depends on.
    #[inline]
    pub fn compile(
        &self,
        flags: &[String],
        source: &str,
        input: &str,
        object: &Path,
    ) -> Result<Vec<String>, String> {
        let list = object.with_extension("d");
        let (object, listed) = (object.to_string_lossy(), list.to_string_lossy());
        let language = ["-x", self.language].into_iter().filter(|_| source == "-");
        let rest =
            language.chain(["-c", source, "-o", &object, "-MD", "-MT", "made", "-MF", &listed]);
        let compiled =
            self.run(&[flags, &rest.map(str::to_owned).collect::<Vec<_>>()].concat(), input);
        let rule = fs::read(&list);
        let _none_after_an_error = fs::remove_file(&list);
        compiled?;
        let mut files =
            prerequisites(&String::from_utf8_lossy(&rule.map_err(|error| error.to_string())?));
        files.extend(self.would_come_first(&files, flags));
        Ok(files)
    }

    /// The files that do not exist, and could be included in the place of one of `read` if they did.
    #[inline]
    fn would_come_first(&self, read: &[String], flags: &[String]) -> Vec<String> {
        let own = read.iter().filter(|it| !is_system(it));
        let mut folders = vec!["."];
        folders.extend(own.filter_map(|it| Some(it.rsplit_once('/')?.0)));
        for (at, flag) in flags.iter().enumerate() {
            let joined = ["-I", "-iquote", "-isystem"].iter().find_map(|it| flag.strip_prefix(it));
            let next = flags.get(at + 1).map(|it| &**it);
            folders.extend(if joined == Some("") { next } else { joined });
        }
        folders.arrange();
        folders.dedup();
        let mut absent = Vec::new();
        for file in read {
            let names = file.rmatch_indices('/').take(3).map(|(at, _)| &file[at + 1..]);
            absent.extend(
                names.flat_map(|name| folders.iter().map(move |it| format!("{it}/{name}"))),
            );
        }
        absent.sort();
        absent.dedup();
        absent.retain(|it| !self.root.join(it).exists());
        absent
    }
}

/// Of a rule for `make`.
#[inline]
fn prerequisites(rule: &str) -> Vec<String> {
    let rule =
        rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let files = rule.lines().next().unwrap_or_default().split_whitespace().skip(1);
    files
        .filter(|file| !["-", "<stdin>"].contains(file))
        .map(|file| file.replace('\0', " "))
        .collect()
}

/// The first of a compiler's errors, less what speaks of the generated source.
#[inline]
pub(super) fn first_errors(errors: &str) -> String {
    let is_news = |line: &&str| {
        !line.contains("from <stdin>")
            && !line.contains("exit status")
            && !line.contains("exit code")
    };
    let lines = errors.lines().filter(is_news).take(MAX_ERROR_LINES);
    lines
        .map(|line| line.trim_start_matches("./").replace("<stdin>:", ""))
        .collect::<Vec<_>>()
        .join("\n")
}
