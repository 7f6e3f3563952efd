//! The child's side: saying hello, and doing what is asked.

mod claims;
#[cfg(feature = "switch")]
mod mutants;

use std::thread;

use crate::engine::isolate::screen::ScreenServer;
use crate::engine::isolate::{self, threads};
use crate::engine::search::plan::Saving;
use crate::engine::with_settings;
use crate::foreign::Foreign;
use crate::json::Json;
use crate::protocol::ChannelError;
use crate::protocol::child::Launcher;
use crate::protocol::parent;
use crate::protocol::reply::{Declared, Hello, Reply, hello};
use crate::protocol::request::{Request, RunSettings};
use crate::report::Problem;
use crate::suite::Suite;
use crate::suite::outline::{Outline, Side};
use crate::suite::settings::Settings;
use crate::sync::locked;
use crate::sys;
use crate::vecs::CollectVec;

impl Suite {
    pub(crate) fn announce(&self) {
        let fields = Hello {
            suite: self.outline.id.clone(),
            should_panic: self.outline.should_panic,
            test: thread::current().name().map(str::to_owned),
            declared: declared(&self.outline),
        };
        locked(parent::channel()).send(&hello(fields.to_value()));
    }

    pub(crate) fn serve(&self) -> ! {
        self.announce();
        if let Err(why) = Server::new(self).and_then(Server::run) {
            locked(parent::channel()).send(&Reply::Error(why.to_string()).to_value());
        }
        sys::exit(0)
    }
}

fn declared(outline: &Outline) -> Declared {
    let options = &outline.options;
    let names = |sides: &[Side]| sides.iter().map(|side| side.name.clone()).collect_vec();
    let items = outline.items.iter().map(|item| (item.role.noun().to_owned(), item.name.clone()));
    let c_build = |it: &Foreign| Some((it.text.clone(), it.c.as_ref()?.arguments(&outline.root)));
    Declared {
        file: sys::slashed(outline.file.as_ref()),
        line: outline.line as usize,
        source: outline.source.to_owned(),
        implementations: names(&outline.implementations),
        foreign: outline.foreign.iter().map(|foreign| foreign.text.to_owned()).collect_vec(),
        c_builds: outline.foreign.iter().filter_map(c_build).collect_vec(),
        mutants: names(&outline.mutants),
        items: items.collect_vec(),
        cases: options.cases,
        seed: options.seed,
        timeout: options.timeout.as_secs_f64(),
        tolerance: options.tolerance.filter(|tolerance| tolerance.is_finite()),
        allow: options.allow.iter().map(|sign| sign.id().to_owned()).collect_vec(),
    }
}

fn receive<T: Json>() -> Result<T, ChannelError> {
    Ok(T::from_value(&locked(parent::channel()).receive()?)?)
}

struct Server<'a> {
    suite: &'a Suite,
    settings: Settings,
    /// What is wrong with the settings.
    problems: Vec<Problem>,
    saving: Saving,
    launcher: Launcher,
    screen: Option<ScreenServer>,
    #[cfg(feature = "switch")]
    mutants: Option<mutants::MutantServer>,
}

impl Server<'_> {
    fn new(suite: &Suite) -> Result<Server<'_>, ChannelError> {
        let sent: RunSettings = receive()?;
        let (own, problems) = Settings::resolve(&suite.outline);
        Ok(Server {
            suite,
            saving: if sent.saves { Saving::Yes } else { Saving::No },
            settings: sent.over(own),
            problems,
            launcher: Launcher::new(suite.id()),
            screen: None,
            #[cfg(feature = "switch")]
            mutants: None,
        })
    }

    fn run(mut self) -> Result<(), ChannelError> {
        loop {
            let request: Request = match receive() {
                Err(ChannelError::Closed) => return Ok(()),
                request => request?,
            };
            parent::set_heard(request.wants_progress());
            let reply = self.answer(request);
            locked(parent::channel()).send(&reply.to_value());
            if !matches!(reply, Reply::Answer(_)) {
                return Ok(());
            }
        }
    }

    fn answer(&mut self, request: Request) -> Reply {
        let (suite, settings, saving) = (self.suite, self.settings.clone(), self.saving);
        match request {
            Request::Run => {
                let settings = Settings { isolate: true, ..settings };
                let report = with_settings(suite, &settings, self.problems.clone(), saving);
                Reply::Answer(report.to_value())
            }
            Request::Attempt { saved_earlier } => {
                let run = isolate::attempt(suite, settings, saving, &self.launcher, saved_earlier);
                Reply::LastAnswer(run.to_value())
            }
            Request::Threads { blames } => {
                Reply::LastAnswer(threads::answer(suite, settings, saving, blames).to_value())
            }
            Request::Screen(case) => {
                let server = self.screen.get_or_insert_with(|| ScreenServer::new(suite, &settings));
                let death = server.screen(case);
                Reply::new(&death, death.is_some())
            }
            Request::Claim(request) => claims::answer(suite, &settings, request)
                .map_or_else(|_| Reply::Error("its code hung or aborted".into()), Reply::Answer),
            #[cfg(feature = "switch")]
            Request::Mutants(request) => {
                let new = || mutants::MutantServer::new(suite, settings, self.launcher.clone());
                self.mutants.get_or_insert_with(new).answer(request)
            }
            #[cfg(all(feature = "cli", not(feature = "switch")))]
            Request::Mutants(_) => Reply::Error("this build has no mutants".into()),
        }
    }
}
