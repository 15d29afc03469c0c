//! TKE's super nodes and native nodes.

use podfit_testkit::{example, with};

use super::*;

pub const CPU_TYPE: &str = "eks.tke.cloud.tencent.com/cpu-type";

pub fn super_node(labels: Value) -> Value {
    let labels =
        with(json!({"node.kubernetes.io/instance-type": "eklet", "topology.kubernetes.io/zone": "160001"}), labels);
    tainted(node("super", labels), "eks.tke.cloud.tencent.com/eklet", "")
}

pub fn on_super_nodes() -> Value {
    json!({"nodeSelector": {"node.kubernetes.io/instance-type": "eklet"}})
}

fn cluster(more: impl IntoIterator<Item = Value>) -> Vec<Value> {
    [node("real", json!({})), super_node(json!({}))].into_iter().chain(more).collect()
}

#[test]
fn the_story_has_the_answers_of_tkes_manual() {
    let files = ["tke/cluster.yaml", "tke/asked.yaml"].map(example);
    let report =
        Outcome::of(PODFIT.command().args(["why", "-o", "json", "-f"]).arg(&files[0]).arg("-f").arg(&files[1]));
    let report = report.exits(1).json();
    let pods_of = |name: &str| {
        let pods = report["pods"].as_array().unwrap().iter();
        pods.filter(|pod| pod["owner"] == format!("Deployment/{name}")).cloned().collect::<Vec<_>>()
    };
    for (name, replicas, node, note) in [
        ("super-by-selector", 1, "eklet-subnet-", "250m CPU and 512Mi"),
        ("super-by-affinity", 1, "eklet-subnet-", "250m CPU and 512Mi"),
        ("native-by-scope", 1, "native-1", "crane-scheduler-apply-scope"),
        ("by-machine-type", 1, "regular-1", ""),
        ("super-by-cpu-type", 1, "eklet-subnet-b", "Expect SA4: this node has no SA5"),
        ("super-in-placement-group", 3, "eklet-subnet-", "ps-abcd1234"),
        ("super-in-native-scope", 1, "none", "crane-scheduler-apply-scope"),
    ] {
        let pods = pods_of(name);
        assert_eq!(nodes_of(&pods).iter().filter(|found| found.starts_with(node)).count(), replicas, "{name}");
        assert_says(&pods[0]["notes"], note);
    }
    assert_says(&pods_of("super-in-native-scope")[0]["causes"], "cluster.yaml");
}

#[test]
fn pods_overflow_only_once_the_real_nodes_are_full() {
    let pods = why(&cluster([deployment(4, needing(json!({"cpu": "3"})))]));
    assert_eq!(nodes_of(&pods), ["real", "super", "super", "super"]);
    assert_eq!(pods[0]["best"], json!(["real"]));
    assert_says(&pods[1]["notes"], "overflows");
}

#[test]
fn the_pods_overflow_switch_wins_over_the_clusters() {
    let large = || deployment(1, needing(json!({"cpu": "8"})));
    let switched = |value: &str| annotated(large(), json!({"AUTO_SCALE_EKS": value}));
    let off = || config_map("eks-config", json!({"AUTO_SCALE_EKS": "false"}));
    assert_eq!(nodes_of(&why(&cluster([large(), off()]))), ["none"]);
    assert_eq!(nodes_of(&why(&cluster([switched("false")]))), ["none"]);
    assert_eq!(nodes_of(&why(&cluster([switched("true"), off()]))), ["super"]);
}

#[test]
fn local_replicas_stay_and_the_rest_leave() {
    let workload = annotated(deployment(3, json!({})), json!({"AUTO_SCALE_EKS": "true", "LOCAL_REPLICAS": "1"}));
    assert_eq!(nodes_of(&why(&cluster([workload]))), ["real", "super", "super"]);
}

#[test]
fn hostname_anti_affinity_is_ignored_on_super_nodes() {
    let pods = why(&cluster([deployment(3, one_per("kubernetes.io/hostname"))]));
    assert_eq!(nodes_of(&pods), ["real", "super", "super"]);
}

#[test]
fn super_nodes_refuse_what_tke_does_not_sell() {
    let gpu = || deployment(1, needing(json!({"nvidia.com/gpu": "1"})));
    assert_says(&why(&cluster([gpu()]))[0]["nodes"], "gpu-type");
    assert_eq!(
        nodes_of(&why(&cluster([annotated(gpu(), json!({"eks.tke.cloud.tencent.com/gpu-type": "T4"}))]))),
        ["super"]
    );
    assert_eq!(nodes_of(&why(&cluster([deployment(1, needing(json!({"cpu": "65"})))]))), ["none"]);
}

#[test]
fn a_maker_alone_has_no_fallback_and_addresses_run_out() {
    let stocked = super_node(json!({
        "eks.tke.cloud.tencent.com/res-cpu": "true", "eks.tke.cloud.tencent.com/available-ip-count": "2"}));
    let asking = |types: &str| annotated(deployment(3, on_super_nodes()), json!({CPU_TYPE: types}));
    assert_says(&why(&[stocked.clone(), asking("amd")])[0]["message"], "insufficient resources for amd in the 160001");
    let pods = why(&[stocked, asking("SA5,amd")]);
    assert_eq!(nodes_of(&pods), ["super", "super", "none"]);
    assert_says(&pods[2]["message"], "Insufficient ip resource");
}

#[test]
fn the_scope_is_laid_over_the_clusters_switch() {
    let native = with(
        node("native", json!({"cloud.tencent.com/provider": "tencentcloud"})),
        json!({"spec": {"unschedulable": true}}),
    );
    for (data, node) in [
        (json!({"clusterScope": "true"}), "none"),
        (json!({"clusterScope": "true", "namespaceScope": r#"{"*": false}"#}), "real"),
        (json!({"namespaceScope": r#"{"*": "true", "default": false}"#}), "none"),
        (json!({"namespaceScope": r#"{"shop": true}"#}), "real"),
        (json!({"namespaceScope": "{default: true}"}), "real"),
    ] {
        let scope = config_map("crane-scheduler-apply-scope", data.clone());
        assert_eq!(nodes_of(&why(&cluster([native.clone(), scope, deployment(1, json!({}))]))), [node], "{data}");
    }
}

#[test]
fn the_provider_can_be_turned_off() {
    let objects = cluster([deployment(1, on_super_nodes())]);
    run("why --provider TKE", &objects).exits(0);
    run("why --provider none", &objects).exits(1);
    assert!(run("why --provider tencent", &objects).exits(2).stderr.contains("tke"));
}

#[test]
fn a_snapshot_keeps_what_tke_reads() {
    let stocked = super_node(json!({"eks.tke.cloud.tencent.com/res-cpu": "true"}));
    let workload = annotated(deployment(1, json!({})), json!({CPU_TYPE: "amd"}));
    let objects = [stocked, workload, config_map("eks-config", json!({"AUTO_SCALE_EKS": "false"}))];
    let replayed = PODFIT.feed(["why", "-o", "json", "-f", "-"], run("snapshot", &objects).exits(0).stdout).json();
    assert_eq!(replayed["pods"][0]["nodes"], why(&objects)[0]["nodes"]);
    assert_eq!(replayed["pods"][0]["nodes"][0]["failures"].as_array().unwrap().len(), 2);
}
