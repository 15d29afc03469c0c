//! Late-binding volumes, with the real volume controller.

use podfit_testkit::{ControlPlane, HOST, eventually, with, with_spec};
use serde_json::{Value, json};

use crate::harness::*;
use crate::objects::{node, pod};

const CLAIMS: &str = "/api/v1/namespaces/default/persistentvolumeclaims";
const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

fn class(name: &str, provisioner: &str) -> Value {
    json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
        "provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer",
    })
}

fn volume(name: &str, class: &str, size: &str, node: &str) -> Value {
    let term = json!({"matchExpressions": [{"key": HOST, "operator": "In", "values": [node]}]});
    json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": {
        "storageClassName": class, "capacity": {"storage": size}, "accessModes": ["ReadWriteOnce"],
        "local": {"path": "/data"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    }})
}

/// A claim of 10Gi and a pod that mounts it, both of this name.
fn consumer(name: &str, class: &str, scheduler: &str) -> [Value; 2] {
    let claim = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": {
        "storageClassName": class, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Gi"}},
    }});
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": name}}]);
    [claim, with_spec(pod(name, 1000), json!({"schedulerName": scheduler, "volumes": volumes}))]
}

/// kube-scheduler can retry before its own cache has the volume, and then waits five minutes.
fn nudge_until_bound(cluster: &ControlPlane, volume: &str, pod: &str) {
    let mut nudges = 0;
    eventually("kube-scheduler sees the volume", || {
        nudges += 1;
        let touched = json!({"metadata": {"annotations": {"nudges": (nudges / 30).to_string()}}});
        cluster.call("PATCH", &format!("/api/v1/persistentvolumes/{volume}"), touched);
        stored(cluster, pod)["spec"]["nodeName"].is_string().then_some(())
    });
}

/// Three pods want the two volumes that are large enough, until one more appears.
fn share_local_volumes(cluster: &ControlPlane, scheduler: &str) -> Vec<String> {
    let named = |name: &str| format!("{scheduler}-{name}");
    let add_volume = |name, size, node| {
        cluster.load_objects([volume(&named(name), scheduler, size, node)]);
        let path = format!("/api/v1/persistentvolumes/{}", named(name));
        eventually("the volume is seen", || (cluster.get(&path)["status"]["phase"] != "Pending").then_some(()));
    };
    let ending = |name| {
        let node = await_node(cluster, &named(name));
        let claim = cluster.get(&format!("{CLAIMS}/{}", named(name)));
        format!("{node} {}", text(&claim["spec"]["volumeName"]).replace(scheduler, ""))
    };
    cluster.load_objects([class(scheduler, "kubernetes.io/no-provisioner")]);
    add_volume("small", "5Gi", "n1");
    add_volume("fitting", "10Gi", "n2");
    add_volume("large", "50Gi", "n2");
    cluster.load_objects(["a", "b"].into_iter().flat_map(|name| consumer(&named(name), scheduler, scheduler)));
    let mut story = vec![ending("a"), ending("b")];
    story.sort();
    let [claim, pod] = consumer(&named("c"), scheduler, scheduler);
    cluster.load_objects([claim]);
    cluster.settle();
    cluster.load_objects([pod]);
    story.push(await_reason(cluster, &named("c"), "Unschedulable"));
    add_volume("late", "10Gi", "n1");
    if scheduler != "podfit" {
        nudge_until_bound(cluster, &named("late"), &named("c"));
    }
    story.push(ending("c"));
    remove(cluster, PODS);
    story
}

#[test]
fn late_binding_volumes_end_as_under_kube_scheduler() {
    let Some(cluster) = ControlPlane::start() else { return };
    let podfit = Replica::start(&install(&cluster), &[]);
    cluster.start_scheduler();
    cluster.start_controllers();
    cluster.load_objects([node("n1", 4000), node("n2", 4000)]);
    let [real, ours] = SCHEDULERS.map(|scheduler| share_local_volumes(&cluster, scheduler));
    assert_eq!(ours, real);
    assert_eq!([&ours[0], &ours[1], &ours[3]], ["n2 -fitting", "n2 -large", "n1 -late"]);

    // From here on the test is the provisioner.
    cluster.load_objects([class("made", "disk.example.com")].into_iter().chain(consumer("db", "made", "podfit")));
    let claim_path = format!("{CLAIMS}/db");
    let selected = || {
        eventually("a node is selected", || {
            cluster.get(&claim_path)["metadata"]["annotations"][SELECTED_NODE].as_str().map(str::to_owned)
        })
    };
    selected();
    cluster.load_objects([pod("bystander", 100)]);
    await_event(&cluster, "bystander", "Scheduled");
    assert_eq!(podfit.metric("scheduler_cache_size{type=\"assumed_pods\"}"), 1.0);

    cluster.call("PATCH", &claim_path, json!({"metadata": {"annotations": {SELECTED_NODE: null}}}));
    assert!(await_reason(&cluster, "db", "SchedulerError").ends_with("provisioning failed for PVC \"db\""));
    let node = selected();
    assert!(stored(&cluster, "db")["spec"]["nodeName"].is_null());
    let made_for = json!({"namespace": "default", "name": "db", "uid": cluster.get(&claim_path)["metadata"]["uid"]});
    cluster.load_objects([with(volume("made", "made", "10Gi", &node), json!({"spec": {"claimRef": made_for}}))]);
    assert_eq!(await_node(&cluster, "db"), node);
}
