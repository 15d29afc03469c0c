//! Takes a FailedScheduling message apart, in the wording of any version.

use std::sync::LazyLock;

use podfit_model::ClauseMeaning::{self, *};
use podfit_model::{Clause, RecordedFailure};
use regex::Regex;

use crate::paste::pattern;

static HEAD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^0/([0-9]+) nodes are available:? *"));
static NEXT_CLAUSE: LazyLock<Regex> = LazyLock::new(|| pattern(r", [0-9]+ "));
/// What the device plugin adds between the reasons and the part on preemption. It says nothing.
static FILLER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\. (?:no new claims to deallocate|still not schedulable|deallocation of ResourceClaim completed|not found)[,. ]*$",
    )
});

/// The first phrase that a clause holds gives its meaning.
const PHRASES: [(&str, ClauseMeaning); 51] = [
    ("no nodes available", NoNodes),
    ("No preemption victims", NoVictims),
    ("Preemption is not helpful", PreemptionUseless),
    ("preemptionPolicy=Never", NeverPreempts),
    ("terminating pod on the nominated node", AwaitsVictims),
    ("found a potential placement", AwaitsVictims),
    ("Insufficient pods", TooManyPods),
    ("Too many pods", TooManyPods),
    ("Insufficient ", Insufficient),
    (" taint", Taint),
    ("were unschedulable", Cordoned),
    ("were not ready", NodeUnhealthy),
    (" pressure", NodeUnhealthy),
    ("had network unavailable", NodeUnhealthy),
    ("were out of disk space", NodeUnhealthy),
    ("requested node name", NodeName),
    ("requested hostname", NodeName),
    ("volume node affinity conflict", VolumeElsewhere),
    ("PersistentVolume's node affinity", VolumeElsewhere),
    ("Pod's node affinity", NodeAffinity),
    ("scheduler-enforced node affinity", EnforcedAffinity),
    ("match node selector", NodeAffinity),
    ("[NodeAffinity]", NodeAffinity),
    ("pod affinity terms conflict", NodeAffinity),
    ("filtered out by the prefilter", NodeAffinity),
    ("nodeinfo not found", NodeAffinity),
    ("free ports", Ports),
    ("no available disk", VolumeInUse),
    ("ReadWriteOncePod", VolumeInUse),
    ("max volume count", VolumeLimit),
    ("CSI driver is not installed", VolumeLimit),
    ("no available volume zone", VolumeZone),
    ("available persistent volumes", NoVolume),
    ("enough free storage", NoStorage),
    ("pod has unbound", UnboundClaim),
    ("persistentvolume", BrokenClaim),
    ("non-existent pv", BrokenClaim),
    ("pod is not owner", BrokenClaim),
    ("missing required label", SpreadLabel),
    ("topology spread constraints", Spread),
    ("pod affinity/anti-affinity", AnyPodAffinity),
    ("existing pods anti-affinity", OthersAntiAffinity),
    ("pod anti-affinity rules", PodAntiAffinity),
    ("pod affinity rules", PodAffinity),
    ("cannot allocate all claims", Devices),
    ("resourceclaim", Devices),
    ("device class", Devices),
    ("required features", Features),
    ("MatchNodeSelector", NodeAffinity),
    ("PodToleratesNodeTaints", Taint),
    ("MatchInterPodAffinity", AnyPodAffinity),
];

pub fn parse(text: &str) -> RecordedFailure {
    let (reasons, preemption) = text.split_once("preemption: ").unwrap_or((text, ""));
    let nodes = HEAD.captures(reasons).and_then(|found| found[1].parse().ok());
    let (clauses, preemption) = (clauses(&FILLER.replace(reasons, "")), clauses(preemption));
    RecordedFailure { text: text.to_owned(), nodes, clauses, preemption, ..RecordedFailure::default() }
}

fn clauses(sentence: &str) -> Vec<Clause> {
    let body = HEAD.replace(sentence, "");
    let body = body.trim_end_matches(['.', ' ', ',']);
    let ends = NEXT_CLAUSE.find_iter(body).map(|comma| comma.start()).chain([body.len()]);
    let texts = ends.scan(0, |start, end| Some(body[std::mem::replace(start, end)..end].trim_start_matches(", ")));
    texts.filter(|text| !text.is_empty()).map(clause).collect()
}

fn clause(text: &str) -> Clause {
    let counted = text.split_once(' ').and_then(|(count, reason)| Some((Some(count.parse().ok()?), reason)));
    let (nodes, text) = counted.unwrap_or((None, text));
    let meaning = PHRASES.iter().find(|(phrase, _)| text.contains(phrase)).map_or(Unknown, |(_, meaning)| *meaning);
    Clause { nodes, text: text.to_owned(), meaning, rule: None }
}
