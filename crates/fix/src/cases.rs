//! Which targets need a fix, and the search for each in turn.

use std::cell::OnceCell;
use std::sync::Arc;

use itertools::Itertools;
use podfit_model::{Kind, Message, Name, Object, Pod, Problem, msg};
use podfit_whatif::simulate;
use podfit_why::Subject;
use podfit_world::{NodeKind, Scenario, Selection, Target, World};

use crate::check::{Breach, Checker, Ruling, put_in_place};
use crate::describe::describe;
use crate::effects::Effects;
use crate::effort::{Limits, Meter};
use crate::patient::Patient;
use crate::plan::Plan;
use crate::screen::{Backdrop, Placement};
use crate::search::{Found, Search};
use crate::uptake::keeps_waiting_pods;
use crate::{Case, Fix, Report, Request};

/// `why` spends no time on a workload with more replicas than this.
const MOST_QUICK_REPLICAS: usize = 200;

/// Leaves the world with the first fix of each case but the last in place.
pub fn fix(world: &mut World, request: &Request<'_>) -> Result<Report, Problem> {
    let mut targets = world.targets(&request.selection)?;
    if request.selection.target.is_none() && !request.events.is_empty() {
        targets.extend(stranded_by_events(world, request));
    }
    let patients = patients(world, &targets);
    let mut round = Round::new(world, request, patients.len());
    let mut cases = Vec::new();
    for (index, patient) in patients.iter().enumerate() {
        let Some((case, first)) = round.treat(world, patient) else { continue };
        if let Some(first) = first.filter(|_| index + 1 < patients.len()) {
            round.carry_over(world, patient, &first);
        }
        cases.push(case);
    }
    Ok(Report { source: world.source(), assumptions: world.assumptions.clone(), cases })
}

/// The best fix for a subject that is stuck, if a small, fixed amount of work finds it.
pub fn quick_fix(world: &mut World, subject: &Subject) -> Option<Fix> {
    let mut targets = subject.stuck_pods().take(MOST_QUICK_REPLICAS).cloned().map(Target::Pod).collect_vec();
    if targets.is_empty() {
        let (target, namespace) = (Some(subject.owner.clone()?), Some(subject.namespace.clone()));
        targets = world.targets(&Selection { target, namespace, ..Selection::default() }).ok()?;
    }
    let patient = patients(world, &targets).into_iter().next()?;
    if patient.workload().is_some_and(|workload| podfit_world::wanted_replicas(workload) > MOST_QUICK_REPLICAS) {
        return None;
    }
    let request = Request::default();
    let mut round = Round::without_arrivals(world, &request, Limits::QUICK);
    if !patient.spec().affinity.pod_affinity.required.is_empty() {
        round.note_arrivals(world);
    }
    round.treat(world, &patient)?.0.fixes.into_iter().next().filter(|fix| fix.is_proved)
}

fn stranded_by_events(world: &World, request: &Request<'_>) -> Vec<Target> {
    let scenario = Scenario { events: request.events.clone(), ..Scenario::default() };
    let stranded = simulate(world.clone(), &scenario).pods.into_iter().filter(|it| it.node.is_none()).map(|it| it.pod);
    let named = request.events.iter().filter_map(|(_, event)| match event {
        podfit_world::Event::Rollout(workload) | podfit_world::Event::Scale(workload, _) => Some(workload.clone()),
        _ => None,
    });
    named.map(Target::Workload).chain(stranded.filter(|pod| request.selection.includes(pod)).map(Target::Pod)).collect()
}

fn patients(world: &mut World, targets: &[Target]) -> Vec<Patient> {
    let mut patients: Vec<Patient> = Vec::new();
    for patient in targets.iter().map(|target| Patient::of(world, target)) {
        if !patients.iter_mut().rev().any(|known| known.absorb(&patient)) {
            patients.push(patient);
        }
    }
    patients.into_iter().map(|patient| patient.with_stand_in(world)).collect()
}

/// What the searches of one request share.
struct Round<'a> {
    request: &'a Request<'a>,
    limits: Limits,
    /// Its arrivals are those of every owner.
    backdrop: Backdrop,
    kinds: OnceCell<Vec<NodeKind>>,
}

impl<'a> Round<'a> {
    fn new(world: &World, request: &'a Request<'a>, patients: usize) -> Self {
        // Alternatives are for a short list; with many cases, each can be asked about by name.
        let is_large = patients * world.objects.pods.len() > 500_000;
        let limits = Limits::within(request.timeout);
        let mut round =
            Self::without_arrivals(world, request, if is_large { Limits { fixes: 1, ..limits } } else { limits });
        round.note_arrivals(world);
        round
    }

    fn without_arrivals(world: &World, request: &'a Request<'a>, limits: Limits) -> Self {
        Self { request, limits, backdrop: Backdrop::of(world), kinds: OnceCell::new() }
    }

    fn note_arrivals(&mut self, world: &World) {
        let placed =
            simulate(world.clone(), &Scenario::default()).pods.into_iter().filter_map(|it| Some((it.pod, it.node?)));
        let replaces_none = |pod: &Pod| !world.top_workload_of(pod).is_some_and(|workload| world.rolls_out(workload));
        self.backdrop.arrivals = placed.filter(|(pod, _)| replaces_none(pod)).collect();
    }

    fn others(&self, world: &World, patient: &Patient) -> Vec<(Arc<Pod>, Name)> {
        self.backdrop.arrivals.iter().filter(|(pod, _)| !patient.includes(world, pod)).cloned().collect()
    }

    /// None if nothing is wrong with it. Also gives the first fix.
    fn treat(&self, world: &mut World, patient: &Patient) -> Option<(Case, Option<Found>)> {
        let request = self.request;
        let meter = Meter::new(self.limits, request.has_time, world.cluster.all_nodes().len());
        let backdrop = Backdrop { arrivals: self.others(world, patient), leaving: self.backdrop.leaving.clone() };
        let checker = Checker { request, meter: &meter, patient };
        let mut search = Search { checker, backdrop: &backdrop, kinds: &self.kinds, is_running: false, waiting: 0 };
        let (now, _) = search.screen(world, &Plan::default(), &Effects::default());
        search.is_running = !now.placed.is_empty() || patient.pods(world).iter().any(|pod| pod.has_node());
        search.waiting = now.left.len();
        let (trouble, breach) = diagnose(world, &search, &now)?;

        let mut found = search.run(world, breach.as_ref(), &[], self.limits.fixes, false);
        let mut risky = Vec::new();
        if self.limits.fixes > 1 || (found.is_empty() && self.limits.tries_risky) || request.risky {
            meter.turn_to_alternatives();
            risky = search.run(world, breach.as_ref(), &found, if request.risky { self.limits.fixes } else { 1 }, true);
            risky.retain(|fix| fix.plan.is_risky());
        }
        if request.risky {
            found.append(&mut risky);
        }
        found.sort_by_key(|fix| search.rank(&fix.plan).once_checked(fix.is_proved));
        for (pod, node) in found.iter().filter_map(|fix| fix.placement.placed.last()) {
            world.assume_for(pod, world.cluster.node_named(node));
        }
        let case = Case {
            namespace: patient.namespace().clone(),
            title: patient.title(),
            name: patient.name(),
            target: world.follow_up(patient.namespace(), &patient.target()).to_string(),
            trouble,
            fixes: found.iter().map(|fix| describe(world, patient, fix)).collect(),
            withheld: risky.first().map(|fix| describe(world, patient, fix).summary),
            too_large_in: now.left.first().and_then(|pod| beyond_every_node(world, pod)),
            ran_out_of_time: !meter.has_time(),
        };
        Some((case, found.into_iter().next()))
    }

    /// Puts a fix in place for the searches that follow.
    fn carry_over(&mut self, world: &mut World, patient: &Patient, fix: &Found) {
        // A workload that replaces another rolls out.
        let replaced = fix.effects.put.iter().filter_map(Object::workload).filter_map(|workload| {
            let (namespace, name) = workload.metadata.key();
            world.intake.objects.workload(workload.kind, &namespace, &name).cloned()
        });
        let replaced = replaced.collect_vec();
        let is_deleted = |pod: &Arc<Pod>| {
            let is_left_waiting = !pod.has_node() && patient.workload().is_some_and(|it| keeps_waiting_pods(it));
            fix.plan.starts_over(patient) || (is_left_waiting && fix.plan.edited().any(|whose| whose == patient))
        };
        if let Patient::Workload(_) = patient {
            let deleted = patient.pods(world).into_iter().filter(is_deleted).collect_vec();
            deleted.iter().for_each(|pod| world.delete(Kind::Pod, pod.namespace(), pod.name()));
        }
        world.intake.replaced.extend(replaced);
        put_in_place(world, &fix.effects);
        let running =
            patient.pods(world).iter().filter(|pod| pod.has_node()).count().saturating_sub(fix.placement.kept.len());
        self.backdrop.arrivals = self.others(world, patient);
        self.backdrop.arrivals.extend(fix.placement.placed.iter().skip(running).cloned());
    }
}

/// A resource of which no node has enough for the pod, even when empty.
fn beyond_every_node(world: &World, pod: &Arc<Pod>) -> Option<Name> {
    let (cluster, requests) = (&world.cluster, world.candidate_of(pod).ok()?.requests);
    let most = |name| cluster.all_nodes().iter().map(|node| cluster.allocatable(node, name)).max().unwrap_or(0);
    requests.iter().find(|(name, asked)| asked.counted_as(name) > most(name)).map(|(name, _)| name.clone())
}

/// What is wrong, and what the proof found if it took one to show it.
fn diagnose(world: &mut World, search: &Search<'_>, now: &Placement) -> Option<(Message, Option<Breach>)> {
    let Checker { request, patient, .. } = search.checker;
    let refusal = match patient {
        Patient::Workload(workload) => world.missing_pods(workload).refused.map(|(_, refusal)| refusal),
        Patient::Pods(pods, _) => world.refusal_of(&pods[0]).cloned(),
    };
    if let Some(refusal) = refusal {
        return Some((msg!("fix-trouble-refused", cause = refusal.message), Some(Breach::default())));
    }
    let rolls_out = matches!(patient, Patient::Workload(workload) if world.rolls_out(workload));
    if !now.is_complete() && search.screen_decides() {
        let all = now.placed.len() + now.left.len() + now.kept.len();
        return Some((msg!("fix-trouble-pending", left = now.left.len(), all = all), None));
    }
    let is_asked = request.selection.target.is_some() || !request.claims.is_empty() || !request.events.is_empty();
    let Some(Ruling::Broken(breach)) = (is_asked || rolls_out).then(|| search.checker.as_it_stands(world)) else {
        return None;
    };
    let trouble = match &breach {
        Breach { is_stuck: true, .. } if !request.events.is_empty() => {
            msg!("fix-trouble-events", events = request.events.iter().map(|(words, _)| words).collect_vec())
        }
        Breach { is_stuck: true, .. } if rolls_out => msg!("fix-trouble-rollout"),
        Breach { is_stuck: true, .. } => msg!("fix-trouble-some-runs"),
        Breach { claims, .. } => {
            msg!("fix-trouble-claims", claims = claims.iter().map(|index| &request.claims[*index].text).collect_vec())
        }
    };
    Some((trouble, Some(Breach { needs_events: breach.needs_events || rolls_out, ..breach })))
}
