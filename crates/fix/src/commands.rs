//! The shell commands that carry a plan out.

use std::sync::Arc;

use itertools::Itertools;
use podfit_model::labels::TAINT_UNSCHEDULABLE;
use podfit_model::{Kind, Metadata, Node, Object, Pod, StorageClass, Workload, pointer};
use podfit_world::{World, shell_word as quote};
use serde_json::{Value, json};

use crate::edit::{Action, NodeAction};
use crate::effects::{Effects, late_class};
use crate::inferred::unmerge_label_keys;
use crate::patch::Rewrite;
use crate::patient::{Owner, Patient};
use crate::plan::Plan;
use crate::uptake::{is_allowed_in_place, keeps_waiting_pods, sheds_anti_affinity, wakes_pods};

const IF_THERE: &str = " --ignore-not-found";
const UNBOUND: &str = " --field-selector spec.nodeName=";

/// JSON in single quotes, which reads better than the backslashes of double ones.
fn quote_patch(patch: &[Value]) -> String {
    format!("'{}'", json!(patch).to_string().replace('\'', r"\u0027"))
}

fn set(path: &str, value: impl serde::Serialize) -> Value {
    json!({"op": "add", "path": path, "value": value})
}

/// None if a part of the plan is not for a command to do.
pub(crate) fn commands(world: &World, patient: &Patient, plan: &Plan, effects: &Effects) -> Option<Vec<String>> {
    if plan.edited().any(|whose| matches!(whose, Patient::Pods(_, Owner::Foreign(_)))) {
        return None;
    }
    let context = world.intake.context.iter().map(|context| format!(" --context {}", quote(context)));
    let mut shell = Shell { world, kubectl: format!("kubectl{}", context.format("")), lines: Vec::new() };
    for action in plan.actions() {
        match action {
            Action::AddNodes { .. } | Action::Node(_, NodeAction::Await) => return None,
            Action::Node(node, NodeAction::Uncordon) => shell.uncordon(node),
            Action::Node(node, NodeAction::Label { key, value }) => {
                shell.run(&format!("label node {} {}", quote(node.name()), quote(&format!("{key}={value}"))));
            }
            Action::Stop(whose) => shell.stop(whose),
            Action::ResetClaim { class, .. } => shell.copy_class(class),
            Action::Spec(..) | Action::Fields(..) | Action::Move(_) | Action::Restart => {}
        }
    }
    let is_own = |rewrite: &&Rewrite| match (patient, &rewrite.before) {
        (Patient::Pods(pods, _), Object::Pod(pod)) => pods.contains(pod),
        (_, object) => object.workload().is_some() && object.workload() == patient.workload(),
    };
    // The way is cleared first, so that the patient's new pods find it open.
    let (own, others): (Vec<_>, Vec<_>) = effects.rewrites.iter().partition(is_own);
    others.into_iter().for_each(|rewrite| shell.rewrite(rewrite, Reach::WaitingPods));
    plan.moved().for_each(|pod| shell.move_pod(pod));
    let reach =
        if plan.starts_over(patient) || patient.workload().is_none() { Reach::AllPods } else { Reach::WaitingPods };
    own.into_iter().for_each(|rewrite| shell.rewrite(rewrite, reach));
    if wakes_pods(patient, plan) {
        patient.pods(world).iter().filter(|pod| !pod.has_node()).for_each(|pod| shell.wake(pod));
    }
    Some(shell.lines)
}

/// Which of a changed object's pods the commands have scheduled anew.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    WaitingPods,
    AllPods,
}

struct Shell<'a> {
    world: &'a World,
    kubectl: String,
    lines: Vec<String>,
}

/// `deployment web -n default`.
fn address(kind: Kind, Metadata { namespace, name, .. }: &Metadata) -> String {
    let object = format!("{} {}", kind.name().to_lowercase(), quote(name));
    if kind.is_namespaced() { format!("{object} -n {}", quote(namespace)) } else { object }
}

impl Shell<'_> {
    fn run(&mut self, arguments: &str) {
        self.lines.push(format!("{} {arguments}", self.kubectl));
    }

    fn patch(&mut self, object: &Object, patch: &[Value]) {
        self.run(&format!("patch {} --type=json -p {}", address(object.kind(), object.metadata()), quote_patch(patch)));
    }

    /// Saves the server's copy to a file of a new name, so that no failure and no second run can lose it.
    fn saving(&self, kind: Kind, metadata: &Metadata, flags: &str) -> String {
        let file = quote(&format!("./{}-{}.XXXXXX", kind.name().to_lowercase(), metadata.name));
        format!("saved=$(mktemp {file}) && {} get {}{flags} -o json >\"$saved\"", self.kubectl, address(kind, metadata))
    }

    fn recreation(&self, object: &Object, patch: &[Value]) -> String {
        let (kubectl, saving) = (&self.kubectl, self.saving(object.kind(), object.metadata(), ""));
        let patched = format!("{kubectl} patch --local -f \"$saved\" --type=json -p {} -o json", quote_patch(patch));
        format!("{saving} && {patched} | {kubectl} replace --force -f -")
    }

    fn uncordon(&mut self, node: &Node) {
        // The node controller would lift the taint in its own time.
        if node.has_taint(TAINT_UNSCHEDULABLE) {
            self.run(&format!("taint node {} {TAINT_UNSCHEDULABLE}-", quote(node.name())));
        }
        self.run(&format!("uncordon {}", quote(node.name())));
    }

    fn rewrite(&mut self, rewrite: &Rewrite, reach: Reach) {
        match (&rewrite.before, rewrite.after.workload()) {
            (Object::Node(_), _) => {}
            (Object::Pod(pod), _) => self.rewrite_pod(pod, rewrite, reach),
            (Object::PersistentVolumeClaim(_), _) => self.lines.push(self.recreation(&rewrite.before, &rewrite.patch)),
            (_, Some(workload)) => self.rewrite_workload(workload, rewrite, reach),
            (object, None) => self.patch(object, &rewrite.patch),
        }
    }

    fn rewrite_pod(&mut self, pod: &Pod, rewrite: &Rewrite, reach: Reach) {
        // The server's copy has what admission added.
        let stored = self.world.objects.get(Kind::Pod, pod.namespace(), pod.name());
        let stored = stored.and_then(|stored| Rewrite::new(stored, rewrite.steps.clone()));
        let Rewrite { before, after, patch, .. } = stored.as_ref().unwrap_or(rewrite);
        if is_allowed_in_place(&rewrite.steps) && !pod.has_node() {
            return self.patch(before, patch);
        }
        let unbind = (reach == Reach::AllPods && pod.has_node()).then(|| set("/spec/nodeName", ""));
        let patch = patch.iter().cloned().chain(unbind).chain(for_readmission(after)).collect_vec();
        self.lines.push(self.recreation(before, &patch));
    }

    fn rewrite_workload(&mut self, workload: &Arc<Workload>, rewrite: &Rewrite, reach: Reach) {
        let Rewrite { before, patch, .. } = rewrite;
        if let Some(file) = before.workload().and_then(|given| self.unapplied_file(given)) {
            self.run(&format!("apply -n {} -f {}", quote(&workload.metadata.namespace), quote(&file)));
        }
        if workload.kind == Kind::Job {
            let patch = patch.iter().cloned().chain(without_generated_selector(workload)).collect_vec();
            return self.lines.push(self.recreation(before, &patch));
        }
        self.patch(before, patch);
        let (namespace, selector) = (quote(&workload.metadata.namespace), quote(&workload.selector().to_string()));
        if sheds_anti_affinity(rewrite) {
            let (deployment, kubectl) = (address(workload.kind, &workload.metadata), &self.kubectl);
            let wake = format!("{kubectl} delete pod -n {namespace} -l {selector}{UNBOUND}");
            self.run(&format!("rollout status {deployment} --timeout=40s || {wake}"));
        } else if keeps_waiting_pods(workload) {
            let unbound = if reach == Reach::AllPods { "" } else { UNBOUND };
            let mut pods = self.world.pods_of(workload);
            pods.retain(|pod| reach == Reach::AllPods || !pod.has_node());
            match pods.iter().map(|pod| quote(pod.name())).join(" ") {
                none if none.is_empty() => {
                    self.run(&format!("delete pod -n {namespace} -l {selector}{unbound}"));
                }
                names => self.run(&format!("delete pod {names} -n {namespace}{IF_THERE}")),
            }
        }
    }

    /// The manifest that a patch is against, where the cluster is known not to have it yet.
    fn unapplied_file(&self, given: &Workload) -> Option<Arc<str>> {
        let intake = &self.world.intake;
        let earlier =
            intake.replaced.iter().find(|it| it.kind == given.kind && it.metadata.key() == given.metadata.key());
        let is_unapplied = match earlier {
            Some(earlier) => earlier.metadata.is_stored() && self.world.rolls_out(given),
            None => intake.context.is_some() && !intake.hidden.contains(&given.kind),
        };
        let file = crate::manifest::source_of(&given.metadata).filter(|_| !intake.partial)?.file;
        is_unapplied.then_some(file)
    }

    /// The node stays cordoned only while the pod's replacement is scheduled, and is uncordoned even if that fails.
    fn move_pod(&mut self, pod: &Arc<Pod>) {
        let (kubectl, node, restart) = (&self.kubectl, quote(&pod.node_name), self.restart(pod));
        self.lines.push(format!("{kubectl} cordon {node} && {restart} && sleep 2; {kubectl} uncordon {node}"));
    }

    fn wake(&mut self, pod: &Arc<Pod>) {
        self.lines.push(self.restart(pod));
    }

    /// Has the pod scheduled anew.
    fn restart(&self, pod: &Arc<Pod>) -> String {
        let object = Object::Pod(pod.clone());
        match pod.metadata.controller() {
            Some(_) => format!("{} delete {}{IF_THERE}", self.kubectl, address(Kind::Pod, &pod.metadata)),
            None => self.recreation(&object, &[vec![set("/spec/nodeName", "")], for_readmission(&object)].concat()),
        }
    }

    fn stop(&mut self, whose: &Patient) {
        let delete = |kind, metadata, flags| format!("{} delete {}{flags}", self.kubectl, address(kind, metadata));
        let saved = |kind, metadata, flags| {
            format!("{} && {}", self.saving(kind, metadata, flags), delete(kind, metadata, flags))
        };
        let lines = match whose {
            Patient::Workload(workload) => vec![saved(workload.kind, &workload.metadata, "")],
            // The owner was not seen, and may be gone already.
            Patient::Pods(pods, Owner::Inferred(owner)) => {
                let of_pods = pods.iter().map(|pod| delete(Kind::Pod, &pod.metadata, IF_THERE));
                [saved(owner.kind, &owner.metadata, IF_THERE)].into_iter().chain(of_pods).collect()
            }
            Patient::Pods(pods, _) => pods.iter().map(|pod| saved(Kind::Pod, &pod.metadata, "")).collect(),
        };
        self.lines.extend(lines);
    }

    fn copy_class(&mut self, class: &Arc<StorageClass>) {
        let (late, kubectl) = (late_class(class), &self.kubectl);
        if self.world.objects.storage_classes.named(&late.metadata.name).is_none() {
            let patch = [set("/metadata", &late.metadata), set("/volumeBindingMode", late.volume_binding_mode)];
            let original = address(Kind::StorageClass, &class.metadata);
            let patched = format!("{kubectl} patch --local -f - --type=json -p {} -o json", quote_patch(&patch));
            self.run(&format!("get {original} -o json | {patched} | {kubectl} create -f -"));
        }
    }
}

/// Operations that take out of a stored pod what the API server refuses in a new one.
fn for_readmission(pod: &Object) -> Vec<Value> {
    let Object::Pod(pod) = pod else { return Vec::new() };
    let mut spec = (*pod.spec).clone();
    unmerge_label_keys(&mut spec);
    let spreads = &spec.topology_spread_constraints;
    let operations = [
        (spec.affinity != pod.spec.affinity).then(|| set("/spec/affinity", &spec.affinity)),
        (*spreads != pod.spec.topology_spread_constraints).then(|| set(pointer::SPREAD, spreads)),
        pod.has_node().then(|| set("/spec/ephemeralContainers", json!([]))),
    ];
    operations.into_iter().flatten().collect()
}

/// A Job's selector holds its uid, and the new Job has another.
fn without_generated_selector(job: &Workload) -> Vec<Value> {
    let is_generated = |key: &str| key.ends_with("controller-uid");
    if job.spec.selector.as_ref().is_some_and(|selector| !selector.match_labels.keys().any(|key| is_generated(key))) {
        return Vec::new();
    }
    let mut labels = job.template().metadata.labels.clone();
    labels.retain(|key, _| !is_generated(key));
    vec![set("/spec/selector", Value::Null), set("/spec/template/metadata/labels", labels)]
}
