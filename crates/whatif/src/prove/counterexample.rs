//! A run that breaks a claim, taken again step by step before anyone is shown it.

use std::sync::Arc;

use itertools::Itertools;
use podfit_model::{Name, Pod};
use podfit_world::run::{Action, Phase, Run, State, Step, Stuck, Wait};

use super::Effort;
use crate::claim::{is_scheduled, tally};
use crate::places::{self, NodeFacts, Seat};
use crate::{Claim, Measure};

#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The subject's pods at the start and at the end.
    pub before: Vec<Seat>,
    pub after: Vec<Seat>,
    pub actions: Vec<Action>,
    /// How many events have started by the end.
    pub stage: usize,
    /// The group in which the subject's pods are, as [`Action::id`] has it.
    pub subject: usize,
    pub nodes: Vec<NodeFacts>,
    /// The replicas in each domain of the claim's key at the end, by name.
    pub domains: Vec<(Name, usize)>,
    /// The least and the greatest value of the claim's measure at the end.
    pub measured: (usize, usize),
    /// The claim fails because `scheduled` does.
    pub is_unscheduled: bool,
    pub wanted: usize,
    /// One of the replicas that are left without a node.
    pub waiting: Option<(Arc<Pod>, Wait)>,
    pub stuck: Vec<Stuck>,
}

impl Counterexample {
    /// None if a step is not allowed, or the claim survives.
    pub(super) fn replay(
        run: &mut Run,
        start: &State,
        trail: &[Step],
        claim: &Claim,
        effort: &Effort<'_>,
    ) -> Option<Self> {
        let subject = run.subject?;
        run.restore(start);
        let before = places::seats(run, run.group(subject)).collect();
        let mut stuck = Vec::new();
        run.log = Some(Vec::new());
        let is_allowed = trail.iter().all(|&step| {
            if step == Step::NextEvent {
                stuck.extend(run.stuck());
            }
            run.allows(step, effort.trust_scores).then(|| run.take(step)).is_some()
        });
        let actions = run.log.take().filter(|_| is_allowed)?;
        let is_about_end = claim.measure != Measure::Ready;
        if is_about_end && !run.steps(effort.trust_scores).is_empty() {
            return None;
        }
        let (is_unscheduled, span) = (is_about_end && !is_scheduled(run, subject), claim.measure.read(run, subject));
        if !is_unscheduled && claim.accepts(&span) {
            return None;
        }
        if is_unscheduled {
            stuck.extend(run.stuck());
            let shortfall = run.shortfall(subject).filter(|_| stuck.is_empty());
            stuck.extend(shortfall.map(|(reason, location)| Stuck {
                event: String::new(),
                reason,
                location,
                pod: None,
            }));
        }
        let waiting =
            run.group(subject).replicas.iter().find(|replica| is_unscheduled && replica.phase == Phase::Pending);
        let waiting = waiting.map(|replica| replica.pod.clone()).map(|pod| (pod.clone(), run.wait_of(&pod)));
        let domains = claim.measure.key().into_iter().flat_map(|key| tally(run, subject, key));
        Some(Self {
            before,
            after: places::seats(run, run.group(subject)).collect(),
            actions,
            stage: run.state().stage,
            subject,
            nodes: places::nodes(run),
            domains: domains.map(|(name, count)| (name.clone(), count)).sorted().collect(),
            measured: span.into_inner(),
            is_unscheduled,
            wanted: run.wanted(subject),
            waiting,
            stuck,
        })
    }
}
