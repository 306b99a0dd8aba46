//! Gives names to the samples of a sitting.

use std::collections::{BTreeMap, HashMap};

use stats::text;

use super::code::{Frame, Images, Inlined, KERNEL, Namer, Stack};
use super::record::Naming;
use super::stages;

/// How the name of an inlined function ends.
const INLINED: &str = ", inlined)";
/// A longer name is shortened for a sentence or a label.
const LONGEST_BRIEF: usize = 48;

/// The names of one sitting, each once.
pub(super) struct Names<'a> {
    naming: Naming,
    namer: &'a mut Namer,
    images: &'a Images,
    all: Vec<String>,
    places: HashMap<String, usize>,
    by_frame: HashMap<Frame, Vec<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(naming: Naming, namer: &'a mut Namer, images: &'a Images) -> Self {
        let (places, by_frame) = Default::default();
        Self { naming, namer, images, all: Vec::new(), places, by_frame }
    }

    /// The stacks as places in the names, from the outermost call in.
    pub fn stacks(&mut self, hits: HashMap<Stack, u64>) -> Vec<(Vec<usize>, u64)> {
        let mut named = BTreeMap::<Vec<usize>, u64>::new();
        for (stack, samples) in hits {
            let mut places = Vec::new();
            for (depth, frame) in stack.iter().enumerate().rev() {
                let all = self.of(frame);
                let wanted = if depth == 0 { all.len() } else { 1 };
                all.into_iter().take(wanted).for_each(|place| call(&mut places, place));
            }
            if !places.is_empty() {
                *named.entry(places).or_default() += samples;
            }
        }
        named.into_iter().collect()
    }

    pub fn into_list(self) -> Vec<String> {
        self.all
    }

    fn of(&mut self, frame: &Frame) -> Vec<usize> {
        if !self.by_frame.contains_key(frame) {
            let places = self.look_up(frame).iter().map(|name| self.place_of(name)).collect();
            self.by_frame.insert(frame.clone(), places);
        }
        self.by_frame[frame].clone()
    }

    fn look_up(&mut self, frame: &Frame) -> Vec<String> {
        let inlined = self.namer.inlined(frame, self.images).into_iter();
        match self.naming {
            // No stage can be told for it.
            Naming::Stages if *frame == Frame::named(KERNEL) => Vec::new(),
            Naming::Stages => stages::stack(inlined.flatten().collect()),
            Naming::Functions => {
                // A Rust closure counts for the function that it is written in.
                let inner = inlined.skip(1).flatten().filter(|it| !it.function.starts_with('{'));
                let with_file = |Inlined { function, file }| {
                    format!(
                        "{function} ({}{INLINED}",
                        file.file_name().unwrap_or_default().display()
                    )
                };
                [self.namer.name(frame, self.images)]
                    .into_iter()
                    .chain(inner.map(with_file))
                    .collect()
            }
        }
    }

    fn place_of(&mut self, name: &str) -> usize {
        *self.places.entry(as_frame(name)).or_insert_with_key(|name| {
            self.all.push(name.clone());
            self.all.len() - 1
        })
    }
}

/// A name that can stand in a folded stack, where semicolons part the calls.
pub(super) fn as_frame(name: &str) -> String {
    text::clean(name).replace(';', ",")
}

/// Adds a call to `stack`, folding recursion: a return to an earlier function is cut back to it, if
/// all that is cut stands before it too. So no function leaves the stack, and no call is invented.
fn call(stack: &mut Vec<usize>, place: usize) {
    match stack.iter().rposition(|&earlier| earlier == place) {
        Some(at) if stack[at + 1..].iter().all(|cut| stack[..at].contains(cut)) => {
            stack.truncate(at + 1)
        }
        _ => stack.push(place),
    }
}

/// Whether the name is that of an inlined function.
pub fn is_inlined(name: &str) -> bool {
    name.ends_with(INLINED)
}

/// A function's name for a sentence or a label. A long one loses the types of its constants, and
/// then as much of its path as it must.
pub fn brief(name: &str) -> String {
    let is_long = |name: &str| name.chars().count() > LONGEST_BRIEF;
    let mut name = without_trait(name).replace("(anonymous namespace)::", "");
    while let Some(start) = name.find("<(").or(name.find(" (").filter(|_| name.ends_with('>'))) {
        let Some(length) = name[start..].find(')') else { break };
        name.replace_range(start + 1..=start + length, "");
    }
    let mut rest = name.as_str();
    while let Some((outer, inner)) = rest.split_once("::").filter(|_| is_long(rest)) {
        if outer.contains('<') {
            break;
        }
        rest = inner;
    }
    text::name(rest)
}

/// Rust's `<Type as Trait>::method` and `module::<impl Type>::method`, as `Type::method`.
fn without_trait(name: &str) -> String {
    let inside = name.strip_prefix('<').or_else(|| Some(name.split_once("::<impl ")?.1));
    let Some((subject, method)) = inside.and_then(|it| it.rsplit_once(">::")) else {
        return name.to_owned();
    };
    let subject = subject.split(" as ").next().and_then(|it| it.rsplit(" for ").next());
    format!("{}::{method}", subject.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn folded(calls: &[usize]) -> Vec<usize> {
        let mut stack = Vec::new();
        calls.iter().for_each(|&place| call(&mut stack, place));
        stack
    }

    #[test]
    fn recursion_is_folded() {
        assert_eq!(folded(&[0, 1, 1, 1, 2]), [0, 1, 2]);
        assert_eq!(folded(&[0, 1, 2, 1, 2, 1, 2, 1, 3]), [0, 1, 2, 1, 3]);
    }

    proptest! {
        #![proptest_config(crate::rig::seeded(64))]

        #[test]
        fn folding_keeps_every_function_and_invents_no_call(calls in prop::collection::vec(0..5_usize, 1..40)) {
            let stack = folded(&calls);
            prop_assert_eq!(stack.last(), calls.last());
            prop_assert_eq!(BTreeSet::from_iter(&stack), BTreeSet::from_iter(&calls));
            prop_assert!(stack.windows(2).all(|call| calls.windows(2).any(|made| made == call)));
        }
    }

    #[test]
    fn a_long_name_keeps_its_end() {
        for (name, short) in [
            (
                "Fish::(anonymous namespace)::search<(Fish::Node)0, (Fish::Side)1>",
                "Fish::search<0, 1>",
            ),
            (
                "Fish::Evaluation::Network::Transformer::update_accumulator",
                "Network::Transformer::update_accumulator",
            ),
            ("<a::Skip<I> as core::iter::Iterator>::next", "a::Skip<I>::next"),
            ("a::b::<impl a::Worker<I>>::deepen", "a::Worker<I>::deepen"),
            ("Board.push (chess/__init__.py)", "Board.push (chess/__init__.py)"),
        ] {
            assert_eq!(brief(name), short);
        }
    }
}
