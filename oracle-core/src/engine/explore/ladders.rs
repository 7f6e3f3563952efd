//! Which large inputs to try. A ladder is one kind of content, in the same arguments, at sizes that
//! about double. They follow from the seed and the source alone.

use std::ops::Range;

use crate::engine::evaluate::harness::Harness;
use crate::generate::Part;
use crate::generate::edit::large::{Content, Growth, MethodRole, is_open};
use crate::generate::edit::tree::{self, Node, Tree};
use crate::generate::rng::Rng;
use crate::literals::Literals;
use crate::order::Arrange;
use crate::report::Unit;
use crate::vecs::{CollectVec, PushAll};

/// The powers of two that a ladder starts and ends near.
const FIRST_POWER: u32 = 7;
const LAST_POWER: u32 = 16;
const LAST_POWER_OF_CALLS: u32 = 15;

/// A climb that goes further ends this many powers higher.
const FURTHER: u32 = 2;

/// A constant below twice this is tried as a length.
const LAST_POWER_OF_CONSTANTS: u32 = 19;

/// A dozen of these are tried on the first ladder, which the clock is least likely to stop.
const FIRST_CONSTANTS: Range<usize> = 64..8192;

/// Each pass has every target and content, at other sizes.
const PASSES: usize = 12;

#[derive(Clone)]
struct Target {
    content: Content,
    /// The arguments to grow, and how many open nodes to pass over in each.
    arguments: Vec<usize>,
    skipped: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Priority {
    First,
    FirstPass,
    Later,
    Further,
}

pub(super) struct Ladder {
    target: Target,
    rng: Rng,
    pub priority: Priority,
    /// Those that are left, from last to first.
    pub sizes: Vec<usize>,
}

pub(super) struct Ladders {
    models: Vec<Tree>,
    methods: Vec<MethodRole>,
    /// The most calls in a sequence, if that is declared.
    pub steps: Option<usize>,
    pub has_opaque: bool,
    constants: Vec<usize>,
    targets: Vec<Target>,
    taken: usize,
    goes_further: bool,
    rng: Rng,
}

impl Ladders {
    /// `None` if every size is bounded.
    pub fn new(harness: &Harness, models: Vec<Tree>, literals: &Literals) -> Option<Ladders> {
        let interface = harness.outline.interface.as_deref();
        let methods = interface.iter().flat_map(|it| &it.methods).map(|it| MethodRole {
            mutates: it.spelling.mutates,
            has_arguments: !it.parameters.is_empty(),
            name: it.name,
        });
        let methods = methods.collect_vec();
        let steps = interface.and_then(|it| it.steps?.try_into().ok());
        let mut constants = literals.ints.iter().filter_map(|&it| it.try_into().ok()).collect_vec();
        constants.arrange();
        let targets = if interface.is_some() { of_calls(&methods) } else { of_arguments(&models) };
        let is_open = !targets.is_empty() && steps.is_none_or(|steps| steps > 1 << FIRST_POWER);
        let has_opaque = models
            .iter()
            .flat_map(|model| model.0.iter().flatten())
            .any(|node| matches!(node, Node::Opaque(_)));
        let rng = Rng::new(harness.seed, u64::MAX - 2);
        (is_open && !models.is_empty()).then_some(Ladders {
            models,
            methods,
            steps,
            has_opaque,
            constants,
            targets,
            taken: 0,
            goes_further: false,
            rng,
        })
    }

    /// From now on the ladders are higher, and there is no last one.
    pub fn go_further(&mut self) {
        self.goes_further = true;
    }

    pub fn passes_done(&self) -> usize {
        self.taken / self.targets.len()
    }

    pub fn next(&mut self) -> Option<Ladder> {
        let (pass, at) = (self.taken / self.targets.len(), self.taken % self.targets.len());
        self.taken += 1;
        (pass < PASSES || self.goes_further).then(|| Ladder {
            target: self.targets[at].clone(),
            sizes: self.sizes(pass, self.taken == 1),
            rng: Rng::new(self.rng.next(), 0),
            priority: match (pass, at) {
                _ if self.goes_further => Priority::Further,
                (0, 0) => Priority::First,
                (0, _) => Priority::FirstPass,
                _ => Priority::Later,
            },
        })
    }

    fn sizes(&mut self, pass: usize, is_first: bool) -> Vec<usize> {
        let (last, limit) = match self.methods[..] {
            [] => (LAST_POWER + u32::from(pass == 2), LAST_POWER_OF_CONSTANTS),
            _ => (LAST_POWER_OF_CALLS, LAST_POWER_OF_CALLS),
        };
        let more = if self.goes_further { FURTHER } else { 0 };
        let (last, limit) = (last + more, limit.max(last + more));
        let size = |power: u32| {
            let low = 1_usize << power;
            let [from, to] =
                [low, 2 * low].map(|end| self.constants.partition_point(|&it| it < end));
            let (constants, rng) = (&self.constants[from..to], &mut self.rng);
            let size = match pass {
                0 => (power <= last).then_some(low + 1),
                2 | 4 => (power <= last).then_some(low - pass / 4),
                _ if constants.is_empty() => (power < last).then(|| low + rng.below(low)),
                _ => Some(rng.pick(constants) + rng.pick(&[0, 1, 1, 2]) - 1),
            };
            Some(self.steps.unwrap_or(usize::MAX).min(size?))
        };
        let mut sizes = (FIRST_POWER..=limit).map_while(size).collect_vec();
        if is_first && self.methods.is_empty() {
            let is_length = |constant: &&usize| FIRST_CONSTANTS.contains(*constant);
            let constants = self.constants.iter().filter(is_length).collect_vec();
            let some = constants.iter().step_by(constants.len().div_ceil(12).max(1));
            sizes.push_all(some.flat_map(|&&constant| constant - 1..=constant + 1));
            sizes.arrange();
        }
        sizes.dedup();
        sizes.reverse();
        sizes
    }

    /// The ladder's input of one size, and what that size counts.
    pub fn input(&self, ladder: &Ladder, size: usize) -> Option<(Vec<Part>, Unit)> {
        let (Target { content, arguments, skipped }, models) = (&ladder.target, &self.models[..]);
        let (methods, rng) = (&self.methods[..], ladder.rng.clone());
        let mut growth = Growth { size, content: *content, rng, models, methods };
        let first = growth.rng.below(models.len().min(8));
        let (mut tree, mut unit) = (models[first].clone(), Unit::Calls);
        for &argument in arguments {
            (tree.0[argument], unit) = (0..models.len()).find_map(|at| {
                let mut nodes = models[(first + at) % models.len()].0[argument].clone();
                let is_text = growth.grow(&mut nodes, &mut skipped.clone())?;
                Some((nodes, if is_text { Unit::Bytes } else { Unit::Items }))
            })?;
        }
        Some((tree.parts()?, if methods.is_empty() { unit } else { Unit::Calls }))
    }
}

/// Each method that may fill a structure, before each that may drain it.
fn of_calls(methods: &[MethodRole]) -> Vec<Target> {
    // If none takes `&mut self`, any may change the state.
    let has_any = methods.iter().any(|method| method.mutates);
    let mutating = (0..methods.len()).filter(|&at| methods[at].mutates || !has_any).collect_vec();
    let count = mutating.len();
    let pairs = (1..count.max(2)).flat_map(|gap| (0..count).map(move |at| [at, at + gap]));
    let mut pairs = pairs.map(|pair| pair.map(|at| mutating[at % count])).collect_vec();
    let may_fill = |pair: &[usize; 2]| {
        let words = ["remove", "delete", "pop", "take", "clear", "drain", "truncate", "retain"];
        !words.iter().any(|word| methods[pair[0]].name.starts_with(word))
    };
    if pairs.iter().any(may_fill) {
        pairs.retain(may_fill);
    }
    let target = |pair| Target { content: Content::Phases(pair), arguments: vec![0], skipped: 0 };
    pairs.into_iter().map(target).collect_vec()
}

/// The first few open nodes of each argument, and then all the arguments at once.
fn of_arguments(models: &[Tree]) -> Vec<Target> {
    let open = |argument: usize| {
        let count = |model: &Tree| {
            let mut count = 0;
            tree::each(&model.0[argument], &mut |node| count += usize::from(is_open(node)));
            count
        };
        models.iter().map(count).max().unwrap_or(0).min(2)
    };
    let arguments = 0..models.first().map_or(0, |model| model.0.len());
    let arguments = arguments.filter(|&at| open(at) > 0).collect_vec();
    let mut targets = Vec::new();
    for content in [Content::Constant, Content::Random, Content::Repeating, Content::Rising] {
        let target =
            |arguments: &[usize], skipped| Target { content, arguments: arguments.into(), skipped };
        for &argument in &arguments {
            targets.push_all((0..open(argument)).map(|skipped| target(&[argument], skipped)));
        }
        targets.extend((arguments.len() > 1).then(|| target(&arguments, 0)));
    }
    targets
}
