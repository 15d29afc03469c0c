//! Text from a terminal or a web page: manifests, fragments, tables, `kubectl describe` output and
//! FailedScheduling messages, with prompts and prose between them.

mod block;
mod describe;
mod failure;
mod fragment;
mod gaps;
mod line;
mod table;

use std::sync::LazyLock;

use indexmap::IndexMap;
use line::Line;
use podfit_model::{Arg, Intake, KubeVersion, Location, Name, Node, Pod, Problem, RecordedFailure, Resources, msg};
use regex::Regex;

use crate::decode::Decoder;
use crate::documents::Haul;
use crate::json::count_lines;
use crate::limits::{MOST_OBJECTS, MOST_PASTE_LINES, paste_too_large, too_many_objects};

/// What was pasted, over all files. It only fills what real objects leave open.
#[derive(Default)]
pub struct Pasted {
    replicas: Option<u32>,
    fragments: Vec<fragment::Attempt>,
    nodes: IndexMap<Name, PastedNode>,
    described_pods: Vec<Pod>,
    /// From `kubectl describe nodes`: these know their requests.
    residents: Vec<Pod>,
    /// From `kubectl get pods`: these know little but their nodes.
    listed_pods: Vec<Pod>,
    failures: Vec<RecordedFailure>,
    server_version: Option<KubeVersion>,
}

#[derive(Default)]
struct PastedNode {
    node: Node,
    shows_labels: bool,
    shows_taints: bool,
    /// The sum of its pods' requests.
    allocated: Resources,
}

impl Pasted {
    pub fn with_replicas(replicas: Option<u32>) -> Self {
        Self { replicas, ..Self::default() }
    }

    pub fn holds_nodes(&self) -> bool {
        !self.nodes.is_empty()
    }

    pub fn is_only_messages(&self) -> bool {
        !self.failures.is_empty() && self.size() == self.failures.len()
    }

    /// Adds what was pasted to the real objects, and says what had to be assumed.
    pub fn complete(mut self, intake: &mut Intake, namespace: &str, decoder: &Decoder) -> Result<(), Problem> {
        intake.partial |= self.size() > self.failures.len();
        intake.server_version = intake.server_version.or(self.server_version);
        if let Some(replicas) = self.replicas.filter(|_| self.fragments.is_empty()) {
            return Err(msg!("input-replicas-unused", replicas = replicas).into());
        }
        for (index, attempt) in std::mem::take(&mut self.fragments).into_iter().enumerate() {
            attempt.add_workload(index, self.replicas, namespace, decoder, intake)?;
        }
        gaps::fill(self, namespace, intake)
    }

    fn size(&self) -> usize {
        let pods = self.described_pods.len() + self.residents.len() + self.listed_pods.len();
        self.fragments.len() + self.nodes.len() + pods + self.failures.len()
    }

    fn node(&mut self, name: &str, line: Line<'_>) -> &mut PastedNode {
        self.nodes.entry(name.into()).or_insert_with(|| PastedNode {
            node: Node { metadata: line.metadata("", name), ..Node::default() },
            ..PastedNode::default()
        })
    }
}

/// Much of kubectl's output is valid YAML by accident, and would be lost if it were read as that.
pub fn holds_kubectl_output(text: &[u8]) -> bool {
    text.split(|byte| *byte == b'\n').any(|line| {
        let is_unindented = line.first().is_some_and(|first| first.is_ascii_digit() || first.is_ascii_uppercase());
        let starts = ["Name:  ", "NAME  ", "NAMESPACE  ", "Server Version:", "Events:"];
        is_unindented
            && (starts.iter().any(|start| line.starts_with(start.as_bytes()))
                || memchr::memmem::find(line, b" nodes are available").is_some())
    })
}

/// None if nothing in the text is of use.
pub fn read(text: &str, start: &Location, decoder: &Decoder, pasted: &mut Pasted) -> Result<Option<Haul>, Problem> {
    if count_lines(text.as_bytes()) as usize > MOST_PASTE_LINES {
        return Err(paste_too_large(start.clone()));
    }
    // Web pages indent with no-break spaces.
    let text = text.replace('\u{a0}', " ");
    let lines: Vec<Line> = text
        .lines()
        .zip(start.line..)
        .map(|(text, number)| Line { text: text.trim_end(), number, file: &start.file })
        .collect();
    let mut blocks = block::Blocks::new(decoder, &lines);
    let (mut at, mut prose, mut is_of_use) = (0, Vec::new(), false);
    while let Some(line) = lines.get(at) {
        let (before, rest) = lines.split_at(at);
        let taken = match table::read(rest, before, pasted)? {
            Some(taken) => taken,
            None if describe::starts(*line) => describe::read(rest, pasted)?,
            None if block::starts(*line) => blocks.read(rest, pasted)?,
            None => Taken::Unused(1),
        };
        at += match taken {
            Taken::Used(count) => {
                is_of_use = true;
                count
            }
            Taken::Unused(count) => {
                let (count, has_found) = skim(rest, count, pasted, &mut prose);
                is_of_use |= has_found;
                count
            }
        };
        if pasted.size() > MOST_OBJECTS {
            return Err(too_many_objects(line.place()));
        }
    }
    let mut haul = blocks.haul;
    if !prose.is_empty() {
        haul.assumptions.push(msg!(
            "input-prose-skipped",
            file = &*start.file,
            lines = Arg::some_of(prose.iter().map(span), 6)
        ));
    }
    Ok(is_of_use.then_some(haul))
}

/// How many lines a reader took as one unit.
enum Taken {
    Used(usize),
    Unused(usize),
}

static SERVER_VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^Server Version: .*?(v1\.[0-9]+\.[0-9]+)"));

/// Looks through at least `count` lines for single facts, and notes the runs of lines without one.
fn skim(lines: &[Line<'_>], count: usize, pasted: &mut Pasted, prose: &mut Vec<(u32, u32)>) -> (usize, bool) {
    let (mut at, mut has_found) = (0, false);
    while at < count {
        let line = lines[at];
        if let Some((failure, length)) = failure::read(&lines[at..]) {
            pasted.failures.push(failure);
            (at, has_found) = (at + length, true);
            continue;
        }
        if let Some(found) = SERVER_VERSION.captures(line.content()) {
            (pasted.server_version, has_found) = (KubeVersion::parse(&found[1]), true);
        } else if let Some((_, last)) =
            prose.last_mut().filter(|(_, last)| *last + 2 >= line.number && !line.is_filler())
        {
            *last = line.number;
        } else if !line.is_filler() {
            prose.push((line.number, line.number));
        }
        at += 1;
    }
    (at, has_found)
}

fn span(&(first, last): &(u32, u32)) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// For patterns that are written in this crate, each of which a test uses.
#[allow(clippy::expect_used)]
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
