//! What `/metrics` and `/readyz` report. Names that start with `scheduler_` or `leader_election_`
//! mean what they mean in kube-scheduler.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use podfit_model::Kind;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

type Label = [(&'static str, &'static str); 1];

/// How one attempt to schedule a pod ended.
#[derive(Clone, Copy)]
pub enum Attempt {
    Scheduled,
    Unschedulable,
    Error,
}

pub struct Metrics {
    registry: Registry,
    ready: AtomicBool,
    attempts: Family<Label, Counter>,
    attempt_seconds: Family<Label, Histogram>,
    pending: Family<Label, Gauge>,
    cached: Family<Label, Gauge>,
    watch_failures: Family<Label, Counter>,
    pub leading: Gauge,
    pub choosing_seconds: Histogram,
    pub attempts_per_pod: Histogram,
    pub victims: Histogram,
    pub events_dropped: Counter,
    pub unreadable_objects: Counter,
}

impl Metrics {
    pub fn new(scheduler: &str) -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let seconds: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 2.0, 15));
        let counts = |buckets| Histogram::new(exponential_buckets(1.0, 2.0, buckets));
        let mut registry = Registry::default();

        let profile = registry.sub_registry_with_label(("profile".into(), scheduler.to_owned().into()));
        let attempts = add(profile, "scheduler_schedule_attempts", "Attempts, by result", Family::default());
        let by_result = Family::new_with_constructor(seconds);
        let attempt_seconds =
            add(profile, "scheduler_scheduling_attempt_duration_seconds", "Choosing and binding", by_result);
        let election = registry.sub_registry_with_label(("name".into(), scheduler.to_owned().into()));
        let leading = add(election, "leader_election_master_status", "1 if this replica schedules", Gauge::default());

        let all = &mut registry;
        Self {
            pending: add(all, "scheduler_pending_pods", "Pods that wait, by queue", Family::default()),
            cached: add(all, "scheduler_cache_size", "Nodes, pods and assumed pods held", Family::default()),
            choosing_seconds: add(all, "scheduler_scheduling_algorithm_duration_seconds", "Choosing a node", seconds()),
            attempts_per_pod: add(
                all,
                "scheduler_pod_scheduling_attempts",
                "Attempts until a pod was bound",
                counts(5),
            ),
            victims: add(all, "scheduler_preemption_victims", "Victims of one preemption", counts(7)),
            watch_failures: add(all, "podfit_watch_failures", "Broken lists and watches, by kind", Family::default()),
            events_dropped: add(all, "podfit_events_dropped", "Events that were never stored", Counter::default()),
            unreadable_objects: add(all, "podfit_unreadable_objects", "Objects that were skipped", Counter::default()),
            ready: AtomicBool::new(false),
            attempts,
            attempt_seconds,
            leading,
            registry,
        }
    }

    pub fn count_attempt(&self, attempt: Attempt, took: Duration) {
        let result = match attempt {
            Attempt::Scheduled => "scheduled",
            Attempt::Unschedulable => "unschedulable",
            Attempt::Error => "error",
        };
        self.attempts.get_or_create(&[("result", result)]).inc();
        self.attempt_seconds.get_or_create(&[("result", result)]).observe(took.as_secs_f64());
    }

    pub fn count_watch_failure(&self, kind: Kind) {
        self.watch_failures.get_or_create(&[("kind", kind.name())]).inc();
    }

    pub fn set_pending(&self, queue: &'static str, pods: usize) {
        self.pending.get_or_create(&[("queue", queue)]).set(pods as i64);
    }

    pub fn set_cached(&self, kind: &'static str, objects: usize) {
        self.cached.get_or_create(&[("type", kind)]).set(objects as i64);
    }

    pub fn set_ready(&self, ready: bool) {
        self.ready.store(ready, Relaxed);
    }

    pub fn is_ready(&self) -> bool {
        self.ready.load(Relaxed)
    }

    pub fn encode(&self) -> String {
        let mut text = String::new();
        // Writing to a String cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
