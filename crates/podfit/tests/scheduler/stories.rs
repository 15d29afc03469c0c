//! The examples end under podfit as they do under kube-scheduler, on the real controllers.

use std::collections::BTreeMap;

use podfit_testkit::{ControlPlane, ZONE, eventually};
use serde_json::{Value, json};

use crate::harness::{PODS, Replica, SCHEDULERS, condition, install, remove, text};

const STORIES: [(&str, &[&str]); 5] = [
    ("spot-and-on-demand", &["asked", "half-fixed", "answered"]),
    ("preference-lost", &["asked"]),
    ("pool-scaled", &["asked", "fragmented"]),
    ("one-per-node", &["asked", "second-try", "answered"]),
    ("tke", &["asked"]),
];

#[test]
fn stories_end_as_under_kube_scheduler() {
    let Some(cluster) = ControlPlane::start() else { return };
    let _podfit = Replica::start(&install(&cluster), &[]);
    cluster.start_scheduler();
    cluster.start_controllers();
    for (story, workloads) in STORIES {
        cluster.load_file(format!("examples/{story}/cluster.yaml"));
        for workload in workloads {
            let objects = cluster.read_objects(format!("examples/{story}/{workload}.yaml"));
            for object in objects {
                let [real, ours] = SCHEDULERS.map(|scheduler| ending(&cluster, object.clone(), scheduler));
                assert_eq!(ours, real, "{story}/{workload}: {}", object["metadata"]["name"]);
            }
        }
        remove(&cluster, PODS);
        remove(&cluster, "/api/v1/nodes");
    }
}

/// How many of the workload's pods end on each sort of node, or Pending with each message.
fn ending(cluster: &ControlPlane, mut workload: Value, scheduler: &str) -> BTreeMap<String, usize> {
    let replicas = workload["spec"]["replicas"].as_u64().unwrap_or(1) as usize;
    let pod = if workload["kind"] == "Pod" { &mut workload } else { &mut workload["spec"]["template"] };
    pod["spec"]["schedulerName"] = json!(scheduler);
    pod["metadata"]["labels"]["story"] = json!("running");
    let created = cluster.load_objects([workload]).remove(0);

    let pods = || cluster.list("/api/v1/pods?labelSelector=story");
    let nodes = cluster.list("/api/v1/nodes");
    let fates = eventually("every pod has had its turn", || {
        pods()
            .iter()
            .map(|pod| fate(pod, &nodes, replicas))
            .collect::<Option<Vec<_>>>()
            .filter(|fates| fates.len() == replicas)
    });

    let target = format!("{}/{}", text(&created["kind"]), text(&created["metadata"]["name"]));
    cluster.kubectl(["delete", &target, "--wait=false", "-n", text(&created["metadata"]["namespace"])]);
    eventually("the pods are gone", || pods().is_empty().then_some(()));
    fates.into_iter().fold(BTreeMap::new(), |mut counts, fate| {
        *counts.entry(fate).or_default() += 1;
        counts
    })
}

/// Nodes can tie, so one is known only by the labels that the pod names and, where there are enough
/// replicas to spread, by its zone.
fn fate(pod: &Value, nodes: &[Value], replicas: usize) -> Option<String> {
    let Some(node) = nodes.iter().find(|node| node["metadata"]["name"] == pod["spec"]["nodeName"]) else {
        return condition(pod, "PodScheduled").map(|found| format!("{}: {}", found["reason"], found["message"]));
    };
    let wishes = format!("{}{}", pod["spec"]["nodeSelector"], pod["spec"]["affinity"]);
    let mut labels = node["metadata"]["labels"].as_object().unwrap().clone();
    labels.retain(|key, value| wishes.contains(&value.to_string()) || (key == ZONE && replicas >= 10));
    Some(Value::Object(labels).to_string())
}
