//! `simulate`, `capacity` and `prove` on super nodes and with devices.

use podfit_testkit::{HOST, with};

use super::devices::{gpus, wanting};
use super::tke::{on_super_nodes, super_node};
use super::*;

fn proves(claim: &str, events: &str, objects: &[Value]) -> Value {
    answer(format!("prove deploy/web --expect {claim} {events}").trim(), objects)["claims"][0]["result"].take()
}

#[test]
fn capacity_is_no_number_where_a_super_node_takes_the_pod() {
    let more = |workload| {
        answer("capacity deploy/web", &[node("real", json!({})), super_node(json!({})), workload])["more"].take()
    };
    let large = || deployment(1, needing(json!({"cpu": "1"})));
    assert_eq!(more(deployment(1, on_super_nodes())), Value::Null);
    assert_eq!(more(large()), Value::Null);
    assert_eq!(more(annotated(large(), json!({"AUTO_SCALE_EKS": "false"}))), 3);
}

#[test]
fn one_per_node_holds_only_until_pods_overflow() {
    let cluster = |replicas| {
        [node("a", json!({})), node("b", json!({})), super_node(json!({})), deployment(replicas, one_per(HOST))]
    };
    assert_eq!(proves("per(kubernetes.io/hostname)<=1", "", &cluster(2)), "holds");
    assert_eq!(proves("count(kubernetes.io/hostname=super)==0", "", &cluster(2)), "holds");
    assert_eq!(proves("per(kubernetes.io/hostname)<=1", "", &cluster(4)), "broken");
    assert_eq!(proves("scheduled", "--rollout deploy/web", &cluster(4)), "holds");
}

#[test]
fn super_nodes_do_not_keep_a_large_claim_from_being_decided() {
    let real = (0..300).map(|index| node(&format!("n{index}"), json!({})));
    let cluster =
        |replicas| real.clone().chain([super_node(json!({})), deployment(replicas, one_per(HOST))]).collect::<Vec<_>>();
    assert_eq!(proves("per(kubernetes.io/hostname)<=1", "--rollout deploy/web", &cluster(50)), "holds");
    assert_eq!(proves("per(kubernetes.io/hostname)<=1", "", &cluster(302)), "broken");
    assert_eq!(proves("scheduled", "", &cluster(302)), "holds");
}

#[test]
fn a_daemon_set_wants_no_pod_on_a_super_node() {
    let everywhere =
        with(deployment(1, json!({"tolerations": [{"operator": "Exists"}]})), json!({"kind": "DaemonSet"}));
    let report = answer("simulate", &[node("real", json!({})), super_node(json!({})), everywhere]);
    assert_eq!(nodes_of(report["pods"].as_array().unwrap()), ["real"]);
}

#[test]
fn devices_limit_capacity() {
    let report = answer(
        "capacity deploy/web",
        &[gpus(&[("a", 5), ("b", 2), ("c", 0)]), wanting(1, json!({"count": 2}))].concat(),
    );
    assert_eq!(report["more"], 2);
    assert_says(&report["limitedBy"], "DynamicResources");
}

#[test]
fn a_rollout_needs_one_spare_device_and_frees_the_old_ones() {
    let cluster = |devices| [gpus(&[("a", 2), ("b", devices)]), wanting(3, json!({}))].concat();
    run("simulate --rollout deploy/web", &cluster(1)).exits(1);
    run("simulate --rollout deploy/web", &cluster(2)).exits(0);
    run("simulate --add-nodes 1:b --rollout deploy/web", &cluster(1)).exits(0);
    assert_eq!(proves("scheduled", "--rollout deploy/web", &cluster(1)), "broken");
    assert_eq!(proves("scheduled", "--rollout deploy/web", &cluster(2)), "holds");
}

#[test]
fn proofs_tell_nodes_apart_by_their_devices() {
    let cluster = [gpus(&[("a", 1), ("b", 1), ("c", 2), ("d", 0)]), wanting(2, json!({}))].concat();
    assert_eq!(proves("per(kubernetes.io/hostname)<=1", "", &cluster), "broken");
    assert_eq!(proves("count(kubernetes.io/hostname=d)==0", "", &cluster), "holds");
}
