//! On random clusters, the causes are exactly the minimal sets that a plain search finds.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::PODFIT;

const LABELS: [&str; 5] = ["a", "b", "c", "d", "e"];

/// Which of the labels each node lacks, and the cluster with a pod that wants them all.
fn cluster(rng: &mut Rng) -> (Vec<u8>, Value) {
    let lacking: Vec<u8> = (0..rng.usize(1..6)).map(|_| rng.u8(1..32)).collect();
    let labels = |lacks: u8| {
        LABELS
            .iter()
            .enumerate()
            .filter(|(bit, _)| lacks & 1 << bit == 0)
            .map(|(_, key)| (*key, "yes"))
            .collect::<Value>()
    };
    let status = json!({"allocatable": {"cpu": "1", "pods": "9"}});
    let nodes = lacking.iter().enumerate().map(|(at, lacks)| json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": format!("n{at}"), "labels": labels(*lacks)}, "status": status}));
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": {"nodeSelector": labels(0), "containers": [{"name": "c"}]}});
    let items: Vec<Value> = nodes.chain([pod]).collect();
    (lacking, json!({"apiVersion": "v1", "kind": "List", "items": items}))
}

#[test]
fn causes_reject_every_node_and_have_no_rule_to_spare() {
    for seed in 0..60 {
        let (lacking, cluster) = cluster(&mut Rng::with_seed(seed));
        let covers = |set: u8| lacking.iter().all(|lacks| lacks & set != 0);
        let minimal: BTreeSet<u8> = (1..32)
            .filter(|set| covers(*set) && (0..5).all(|bit| set & 1 << bit == 0 || !covers(set & !(1 << bit))))
            .collect();

        let answer = PODFIT.feed(["why", "-f", "-", "-o", "json"], cluster.to_string()).exits(1).json();
        let bit = |rule: &Value| {
            1 << LABELS.iter().position(|key| rule["summary"] == format!("nodeSelector {key}=yes")).unwrap()
        };
        let causes = answer["pods"][0]["causes"].as_array().unwrap();
        let found: Vec<u8> =
            causes.iter().map(|cause| cause["rules"].as_array().unwrap().iter().map(bit).sum()).collect();
        assert!(found.is_sorted_by_key(|set| set.count_ones()), "seed {seed}");
        assert_eq!(found.into_iter().collect::<BTreeSet<_>>(), minimal, "seed {seed}");
    }
}
