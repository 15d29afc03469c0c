//! Versions that have no recording, held to their documented differences.

use podfit_engine::{Outcome, Plugin, nodes_to_find};
use podfit_model::Kind;
use serde_json::json;

use crate::build::{cluster, decide, message, node, object, pod};

#[test]
fn the_message_follows_the_version() {
    let no_victims = "preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod.";
    let cases = [
        ("1.23", String::new()),
        ("1.24", format!(" {no_victims}")),
        ("1.27", format!(" {no_victims}.")),
        ("1.29", format!(" {no_victims}")),
        ("1.36", format!(" no new claims to deallocate, {no_victims}")),
        ("1.37", format!(" {no_victims}")),
    ];
    for (version, ending) in cases {
        let mut cluster = cluster(version, &[node("a", "4")], &[pod("busy", "3", json!({"spec": {"nodeName": "a"}}))]);
        assert_eq!(
            message(decide(&mut cluster, &pod("new", "2", json!({})))),
            format!("0/1 nodes are available: 1 Insufficient cpu.{ending}")
        );
    }
}

#[test]
fn balance_measures_the_improvement_from_1_36() {
    // Half the CPU and no memory: a deviation of a quarter, where the empty node had none.
    for (version, expected) in [("1.35", 75), ("1.36", 62)] {
        let mut cluster = cluster(version, &[node("a", "4"), node("b", "4")], &[]);
        let Outcome::Fits { node, scores } = decide(&mut cluster, &pod("new", "2", json!({}))) else { panic!() };
        assert!(
            scores.of(node).any(|scored| scored == (Plugin::NodeResourcesBalancedAllocation, expected)),
            "{version}"
        );
    }
}

#[test]
fn a_pod_that_is_being_shrunk_holds_its_old_size_from_1_33() {
    let status = json!({"containerStatuses": [{"name": "main", "resources": {"requests": {"cpu": "3"}}}]});
    let shrinking = pod("shrinking", "1", json!({"spec": {"nodeName": "a"}, "status": status}));
    for (version, held) in [("1.32", 1000), ("1.33", 3000), ("1.37", 3000)] {
        let cluster = cluster(version, &[node("a", "4")], std::slice::from_ref(&shrinking));
        assert_eq!(cluster.requested(cluster.node_named("a").unwrap(), "cpu"), held, "{version}");
    }
}

#[test]
fn a_required_driver_must_be_installed_from_1_37() {
    for (version, fits) in [("1.36", true), ("1.37", false)] {
        let mut cluster = cluster(version, &[node("a", "4")], &[]);
        cluster.put_object(object(
            Kind::CSIDriver,
            json!({"metadata": {"name": "disk"}, "spec": {"preventPodSchedulingIfMissing": true}}),
        ));
        cluster.put_object(object(
            Kind::StorageClass,
            json!({"metadata": {"name": "late"}, "provisioner": "disk", "volumeBindingMode": "WaitForFirstConsumer"}),
        ));
        cluster.put_object(object(
            Kind::PersistentVolumeClaim,
            json!({"metadata": {"name": "data", "namespace": "default"}, "spec": {"storageClassName": "late"}}),
        ));
        let user = pod(
            "user",
            "1",
            json!({"spec": {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]}}),
        );
        assert_eq!(matches!(decide(&mut cluster, &user), Outcome::Fits { .. }), fits, "{version}");
    }
}

#[test]
fn a_preference_that_does_not_parse_aborts_the_cycle() {
    let preference = json!([{"weight": 1, "preference": {"matchExpressions": [{"key": "age", "operator": "Gt", "values": ["old"]}]}}]);
    let new = pod(
        "new",
        "1",
        json!({"spec": {"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preference}}}}),
    );
    let mut cluster = cluster("1.34", &[node("a", "4"), node("b", "4")], &[]);
    assert!(matches!(decide(&mut cluster, &new), Outcome::Unschedulable { aborted: true, .. }));
}

#[test]
fn large_clusters_are_sampled() {
    assert_eq!([99, 156, 1000, 5000, 10_000].map(|nodes| nodes_to_find(nodes, 0)), [99, 100, 420, 500, 500]);
}
