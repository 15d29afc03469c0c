//! Pods that preemption has promised a node.

use serde_json::json;

use crate::build::{chosen, cluster, decide, message, node, pod};

fn nominee(priority: i32) -> std::sync::Arc<podfit_model::Pod> {
    pod("nominee", "3", json!({"spec": {"priority": priority}, "status": {"nominatedNodeName": "small"}}))
}

#[test]
fn a_nominee_keeps_its_room_from_equals_but_not_from_betters() {
    let mut cluster = cluster("1.34", &[node("small", "4")], &[nominee(5)]);
    let with_priority = |priority: i32| pod("other", "2", json!({"spec": {"priority": priority}}));
    assert!(
        message(decide(&mut cluster, &with_priority(5))).starts_with("0/1 nodes are available: 1 Insufficient cpu.")
    );
    assert_eq!(chosen(&mut cluster, &with_priority(6)), "small");
}

#[test]
fn a_nominee_takes_its_node_over_a_better_one_from_1_22() {
    for (version, expected) in [("1.21", "large"), ("1.22", "small")] {
        let mut cluster = cluster(version, &[node("small", "4"), node("large", "64")], &[nominee(0)]);
        assert_eq!(chosen(&mut cluster, &nominee(0)), expected, "{version}");
    }
}

#[test]
fn a_nominee_does_not_preempt_again_while_its_victim_leaves() {
    let marked = json!([{"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]);
    let leaving = json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}, "spec": {"nodeName": "small"}, "status": {"conditions": marked}});
    let mut cluster = cluster("1.33", &[node("small", "4")], &[pod("victim", "2", leaving), nominee(5)]);
    assert_eq!(
        message(decide(&mut cluster, &nominee(5))),
        "0/1 nodes are available: 1 Insufficient cpu. preemption: not eligible due to a terminating pod on the nominated node."
    );
}
