//! What the bundled examples are known to do on real clusters.

use podfit_testkit::{HOST, Outcome, ZONE};

use crate::{PODFIT, results};

const ON_DEMAND: &str = "--expect count(eks.amazonaws.com/capacityType=ON_DEMAND)==1";

fn story(name: &str, file: &str, command: &str) -> Outcome {
    let files = format!("-f examples/{name}/cluster.yaml -f examples/{name}/{file}.yaml -o json");
    PODFIT.run(command.split(' ').chain(files.split(' ')))
}

fn nodes(outcome: &Outcome) -> Vec<String> {
    let pods = outcome.json()["pods"].as_array().unwrap().clone();
    let mut nodes: Vec<_> = pods.iter().map(|pod| pod["node"].as_str().unwrap_or("none").to_owned()).collect();
    nodes.sort();
    nodes
}

#[test]
fn spot_and_on_demand() {
    let ask = |file, command: &str| story("spot-and-on-demand", file, command);
    assert_eq!(nodes(&ask("asked", "simulate").exits(1)), ["none", "on-demand-1"]);
    assert_eq!(nodes(&ask("asked", "simulate --add-nodes 3:spot-1").exits(1)), ["none", "on-demand-1"]);
    ask("asked", "simulate --add-nodes 1:on-demand-1").exits(0);
    let growth = ask("asked", "capacity deploy/web").exits(1).json()["addNodes"].take();
    assert_eq!(growth, serde_json::json!([{"pool": "base", "nodes": 1, "like": {"on-demand-1": 1}}]));
    assert_eq!(nodes(&ask("half-fixed", "simulate").exits(0)), ["spot-1", "spot-2"]);
    ask("answered", &format!("prove deploy/web {ON_DEMAND}")).exits(0);
    ask("answered", &format!("prove deploy/web {ON_DEMAND} --rollout deploy/web")).exits(1);
    ask("asked", &format!("prove deploy/web {ON_DEMAND} --apply examples/spot-and-on-demand/answered.yaml")).exits(1);
}

#[test]
fn spreading_each_revision_without_surge_survives_a_rollout() {
    let text = std::fs::read_to_string(podfit_testkit::example("spot-and-on-demand/answered.yaml")).unwrap();
    let text = text
        .replace("  replicas: 2\n", "  replicas: 2\n  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}\n")
        .replace("      - maxSkew: 1\n", "      - maxSkew: 1\n        matchLabelKeys: [pod-template-hash]\n");
    let command =
        format!("prove deploy/web {ON_DEMAND} --rollout deploy/web -f examples/spot-and-on-demand/cluster.yaml -f -");
    PODFIT.feed(command.split(' '), text).exits(0);
}

#[test]
fn one_per_node() {
    let ask = |file, command: &str| story("one-per-node", file, command);
    let prove = format!("prove deploy/edge --expect per({HOST})<=1 --expect skew({ZONE})<=1");
    let asked = ask("asked", &prove).exits(1);
    assert_eq!(results(&asked), ["holds", "broken"]);
    assert_eq!(asked.json()["claims"][1]["holdsByScores"], true);
    ask("asked", &format!("{prove} --trust-scores")).exits(0);
    let capacity = ask("asked", "capacity deploy/edge").exits(0).json();
    assert_eq!(capacity["more"], 126);
    assert_eq!(capacity["limitedBy"], serde_json::json!([{"plugin": "InterPodAffinity", "nodes": 156}]));
    assert_eq!(results(&ask("second-try", &prove)), ["holds", "broken"]);
    ask("answered", &prove).exits(0);
    assert_eq!(results(&ask("answered", &format!("{prove} --rollout deploy/edge"))), ["holds", "broken"]);
    let lost = ask("answered", &format!("simulate --lose {ZONE}=europe-west1-b")).exits(1);
    assert_eq!(nodes(&lost).iter().filter(|node| *node == "none").count(), 10);
    let claims = format!("prove deploy/edge --expect scheduled --expect ready>=20 --lose {ZONE}=europe-west1-b");
    assert_eq!(results(&ask("answered", &claims)), ["broken", "holds"]);
}

#[test]
fn pool_scaled() {
    story("pool-scaled", "asked", "simulate --add-nodes 5:new-1").exits(1);
    assert_eq!(story("pool-scaled", "asked", "capacity").exits(1).json()["addNodes"], serde_json::json!([]));
    story("pool-scaled", "fragmented", "simulate").exits(1);
    story("pool-scaled", "fragmented", "simulate --add-nodes 1:new-3").exits(0);
}

#[test]
fn reported_deadlocks() {
    let ask = |file: &str, command: &str| {
        PODFIT.run(format!("{command} -o json -f examples/reports/{file}.workload.yaml").split(' ')).exits(1).json()
    };
    let rollout = ask("rollout-anti-affinity-surge", "simulate --rollout deploy/pooler");
    assert_eq!(rollout["stuck"][0]["event"], "--rollout deploy/pooler");
    assert!(rollout["stuck"][0]["reason"].as_str().unwrap().contains("25% of 3, which rounds to 0"));
    let drain = ask("drain-cordoned-spread-domain", "simulate --drain node-3");
    assert!(drain["stuck"][0]["reason"].as_str().unwrap().contains("PodDisruptionBudget default/web needs 5"));
    let proof =
        ask("drain-cordoned-spread-domain", "prove deploy/web --expect scheduled --expect ready>=5 --drain node-3");
    assert_eq!([&proof["claims"][0]["result"], &proof["claims"][1]["result"]], ["broken", "holds"]);
}

#[test]
fn a_quota_with_room_to_spare_does_not_stand_in_the_way_of_a_proof() {
    let files = "-f examples/one-per-node/cluster.yaml -f examples/one-per-node/answered.yaml -f -";
    let command = format!("prove deploy/edge --expect per({HOST})<=1 --rollout deploy/edge {files} -o json");
    let under = |pods| results(&PODFIT.feed(command.split(' '), crate::tiny::quota(pods).to_string()));
    assert_eq!(under(1500), ["holds"]);
    assert_eq!(under(29), ["broken"]);
}
