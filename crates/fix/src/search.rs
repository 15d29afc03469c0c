//! Tries plans from the mildest on, and keeps those that are checked and have no part to spare.

use std::cell::OnceCell;

use podfit_model::Name;
use podfit_world::{Event, NodeKind, World};

use crate::check::{Breach, Checker, Ruling};
use crate::effects::Effects;
use crate::leads::{Lead, Leads, Rank};
use crate::patient::Patient;
use crate::plan::Plan;
use crate::propose::{Proposer, needs_surge};
use crate::screen::{Backdrop, Obstacle, Placement, Stage};

const MOST_LEADS: usize = 2000;

#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub plan: Plan,
    pub effects: Effects,
    pub placement: Placement,
    pub is_proved: bool,
    /// Some of the patient's pods had a node before.
    pub was_running: bool,
    pub next_rollout_sticks: bool,
}

enum Trial {
    Works(Box<Found>),
    /// None if the screen already left a pod without a node.
    Fails(Option<Breach>),
    Impossible,
}

pub(crate) struct Search<'a> {
    pub checker: Checker<'a>,
    pub backdrop: &'a Backdrop,
    pub kinds: &'a OnceCell<Vec<NodeKind>>,
    pub is_running: bool,
    /// How many of the patient's pods find no node as things stand.
    pub waiting: usize,
}

impl Search<'_> {
    /// Up to `wanted` fixes that contain neither each other nor one of `known`. `risky` finds only risky ones.
    pub fn run(
        &self,
        world: &mut World,
        breach: Option<&Breach>,
        known: &[Found],
        wanted: usize,
        risky: bool,
    ) -> Vec<Found> {
        let (mut leads, mut found) = (Leads::default(), Vec::<Found>::new());
        self.follow(world, &Lead::default(), breach, risky, &mut leads);
        for _ in 0..MOST_LEADS {
            let Some(lead) = leads.pop().filter(|_| found.len() < wanted && !self.checker.meter.is_spent()) else {
                break;
            };
            if known.iter().chain(&found).any(|fix| lead.plan.contains(&fix.plan)) {
                continue;
            }
            match self.attempt(world, &lead.plan, !risky || lead.plan.is_risky()) {
                Trial::Works(fix) => {
                    let fix = self.trim(world, *fix);
                    found.retain(|other| !other.plan.contains(&fix.plan));
                    if known.is_empty() && found.is_empty() {
                        self.checker.meter.turn_to_alternatives();
                    }
                    found.push(fix);
                }
                Trial::Fails(breach) => self.follow(world, &lead, breach.as_ref(), risky, &mut leads),
                Trial::Impossible => {}
            }
        }
        found
    }

    pub fn rank(&self, plan: &Plan) -> Rank {
        Rank::of(plan, self.checker.patient, self.is_running)
    }

    /// Whether a pod that finds no node at first has none at the end.
    pub fn screen_decides(&self) -> bool {
        let only_takes = |event: &Event| matches!(event, Event::Rollout(_) | Event::Drain(_) | Event::Lose(_));
        self.checker.request.events.iter().all(|(_, event)| only_takes(event))
    }

    fn replaces_pods(&self, world: &World, plan: &Plan) -> bool {
        let patient = self.checker.patient;
        plan.edited().any(|whose| whose == patient) || matches!(patient, Patient::Workload(it) if world.rolls_out(it))
    }

    pub fn screen(&self, world: &mut World, plan: &Plan, effects: &Effects) -> (Placement, bool) {
        let (cured, anew) = (effects.applied_to(self.checker.patient), self.replaces_pods(world, plan));
        let mut stage = Stage::new(world, self.backdrop, effects, self.checker.meter);
        let placement = stage.place(&cured, effects, anew);
        let surge = placement.placed.last().filter(|_| cured.workload().is_some_and(|it| needs_surge(it)));
        let is_full = |obstacle| matches!(obstacle, Obstacle::Rejected(_, filtering) if filtering.feasible.is_empty());
        let next_rollout_sticks = surge.is_some_and(|(pod, _)| is_full(stage.obstacle(pod)));
        (placement, next_rollout_sticks)
    }

    /// Without `is_wanted`, a plan is of interest only as the start of another.
    fn attempt(&self, world: &mut World, plan: &Plan, is_wanted: bool) -> Trial {
        let Some(effects) = plan.effects(world, self.checker.patient) else { return Trial::Impossible };
        let (placement, next_rollout_sticks) = self.screen(world, plan, &effects);
        if !placement.is_complete() && self.screen_decides() {
            return Trial::Fails(None);
        }
        if !is_wanted {
            return Trial::Impossible;
        }
        let is_proved = match self.checker.check(world, plan, &effects) {
            Ruling::Broken(breach) => return Trial::Fails(Some(breach)),
            ruling => ruling == Ruling::Holds,
        };
        let (plan, was_running) = (plan.clone(), self.is_running);
        Trial::Works(Box::new(Found { plan, effects, placement, is_proved, was_running, next_rollout_sticks }))
    }

    /// Leaves out each edit that the fix works without.
    fn trim(&self, world: &mut World, fix: Found) -> Found {
        // Without its last edit a plan is the one that it grew from, which failed.
        let mut fix = fix;
        let mut index = fix.plan.edits.len().saturating_sub(1);
        while index > 0 && self.checker.meter.has_time() {
            index -= 1;
            match self.attempt(world, &fix.plan.without(index), true) {
                Trial::Works(smaller) if smaller.is_proved || !fix.is_proved => {
                    fix = *smaller;
                    index = if fix.plan.edits.len() > 1 { fix.plan.edits.len() } else { 0 };
                }
                _ => {}
            }
        }
        fix
    }

    /// Queues the plans that add one edit to a lead that failed.
    fn follow(&self, world: &mut World, lead: &Lead, breach: Option<&Breach>, risky: bool, leads: &mut Leads) {
        let Checker { request, meter, patient } = self.checker;
        let Some(mut effects) = lead.plan.effects(world, patient) else { return };
        let mut cured = effects.applied_to(patient);
        let mut anew = self.replaces_pods(world, &lead.plan);
        let mut gone: Vec<Name> = Vec::new();
        if breach.is_some_and(|breach| breach.is_stuck) {
            gone = effects.add_aftermath(world, &request.events, &mut cured);
            anew |= matches!(patient, Patient::Workload(_)) && !request.events.is_empty();
        }
        let mut stage = Stage::new(world, self.backdrop, &effects, meter);
        let placement = stage.place(&cured, &effects, anew);
        let proposer = Proposer {
            request,
            patient,
            cured: &cured,
            placement: &placement,
            kinds: self.kinds,
            gone,
            waiting: self.waiting,
            risky,
        };
        for next in proposer.leads(&mut stage, lead, breach) {
            leads.push(self.rank(&next.plan), next);
        }
    }
}
