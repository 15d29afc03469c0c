//! The commands of each fix, run by `sh` through real kubectl on the real control plane.

use std::time::{Duration, Instant};

use podfit_testkit::{ControlPlane, Outcome};
use serde_json::{Value, json};

use crate::{ONE_OF_EACH, SPOT, fixes, report, story};

const PATIENCE: Duration = Duration::from_secs(90);

struct Bench(ControlPlane);

impl Bench {
    fn start() -> Option<Self> {
        let cluster = ControlPlane::start()?;
        cluster.start_scheduler();
        cluster.start_controllers();
        Some(Self(cluster))
    }

    fn sh(&self, command: &str) -> Outcome {
        Outcome::of(self.0.command("sh").current_dir(self.0.folder()).args(["-c", command]))
    }

    fn clear(&self) {
        self.0
            .kubectl("delete deploy,rs,sts,job,pdb,limitrange,quota,pod -A --all --force --grace-period=0".split(' '));
        self.0.kubectl("delete node,sc,pvc,pv --all --wait=false".split(' '));
        self.until("the pods to go", |pods| pods.is_empty());
    }

    fn until(&self, what: &str, is_reached: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let start = Instant::now();
        loop {
            let pods = self.0.list("/api/v1/pods");
            if is_reached(&pods) {
                return pods;
            }
            assert!(
                start.elapsed() < PATIENCE,
                "waited for {what}:\n{}",
                self.0.kubectl(["get", "pods", "-A", "-o", "wide"])
            );
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    fn load(&self, arguments: &str) {
        self.clear();
        for file in arguments.split_whitespace().filter(|word| word.ends_with(".yaml")) {
            self.0.load_file(file);
        }
        self.0.list("/api/v1/persistentvolumeclaims").iter().for_each(|claim| self.confirm_binding(claim));
    }

    /// The controller calls a claim Lost until its volume has the claim's uid, which no file can know.
    fn confirm_binding(&self, claim: &Value) {
        let path = format!("/api/v1/persistentvolumes/{}", claim["spec"]["volumeName"].as_str().unwrap());
        self.0.call("PATCH", &path, json!({"spec": {"claimRef": {"uid": claim["metadata"]["uid"]}}}));
        let name = claim["metadata"]["name"].as_str().unwrap();
        self.0.kubectl(["wait", "--for=jsonpath={.status.phase}=Bound", "--timeout=90s", "pvc", name]);
    }

    /// Runs the first fix that has commands, and returns the pods once this many run and none waits.
    fn cure(&self, arguments: &str, running: usize) -> Vec<Value> {
        let fixes = fixes(arguments);
        let commands = fixes.iter().map(|fix| fix["commands"].as_array().unwrap()).find(|it| !it.is_empty()).unwrap();
        for command in commands {
            self.sh(command.as_str().unwrap()).exits(0);
        }
        for deployment in self.0.list("/apis/apps/v1/deployments") {
            let [namespace, name] = ["namespace", "name"].map(|field| deployment["metadata"][field].as_str().unwrap());
            self.0.kubectl(["rollout", "status", "--timeout=90s", "deploy", name, "-n", namespace]);
        }
        self.until(arguments, |pods| {
            pods.len() == running && pods.iter().all(|pod| pod["spec"]["nodeName"].is_string())
        })
    }

    fn until_one_waits(&self) {
        self.until("a Pending pod", |pods| pods.iter().any(|pod| pod["status"]["conditions"][0]["status"] == "False"));
    }

    fn live(&self) -> String {
        format!("--kubeconfig {}", self.0.kubeconfig())
    }
}

fn nodes(pods: &[Value]) -> Vec<&str> {
    let mut nodes: Vec<_> = pods.iter().map(|pod| pod["spec"]["nodeName"].as_str().unwrap()).collect();
    nodes.sort_unstable();
    nodes
}

#[test]
fn commands_give_the_pods_nodes() {
    let Some(bench) = Bench::start() else { return };
    stories(&bench);
    reports(&bench);
}

#[test]
fn commands_suit_each_kind_of_owner() {
    let Some(bench) = Bench::start() else { return };
    other_kinds_on_a_live_cluster(&bench);
    more_replicas_than_nodes(&bench);
    more_replicas_than_quota(&bench);
    a_failed_recreation_loses_nothing(&bench);
}

fn stories(bench: &Bench) {
    for (arguments, running) in
        [(SPOT.to_owned(), 2), (story("pool-scaled", "asked"), 4), (story("pool-scaled", "fragmented"), 4)]
    {
        bench.load(&arguments);
        bench.until_one_waits();
        bench.cure(&arguments, running);
    }

    bench.load(SPOT);
    bench.until_one_waits();
    let pods = bench.cure(&format!("deploy/web {SPOT} {ONE_OF_EACH} --rollout deploy/web"), 2);
    assert!(nodes(&pods)[0] == "on-demand-1" && nodes(&pods)[1].starts_with("spot"), "{:?}", nodes(&pods));

    let arguments = story("one-per-node", "asked");
    bench.load(&arguments);
    let pods = bench.cure(&format!("deploy/edge {arguments} --expect skew(topology.kubernetes.io/zone)<=1"), 30);
    assert_eq!(
        ["gke-a", "gke-b", "gke-c"].map(|zone| nodes(&pods).iter().filter(|it| it.starts_with(zone)).count()),
        [10; 3]
    );

    // Only this one of the TKE story's workloads needs no admission of TKE's to run.
    bench.load("examples/tke/cluster.yaml");
    bench.0.load_objects(bench.0.read_objects("examples/tke/asked.yaml").pop());
    bench.until_one_waits();
    assert_eq!(nodes(&bench.cure(&story("tke", "asked"), 1)), ["native-1"]);
}

fn reports(bench: &Bench) {
    let cases = [
        ("affinity-namespace-scope", "", 2),
        ("drain-cordoned-spread-domain", "", 6),
        ("existing-pods-anti-affinity", "", 3),
        ("init-container-dominates", "--risky", 1),
        ("limitrange-default-request", "--risky", 7),
        ("rollout-anti-affinity-surge", "", 4),
        ("toleration-effect-mismatch", "", 1),
        ("unknown-scheduler-name", "", 1),
        ("volume-zone-versus-anti-affinity", "", 3),
    ];
    for (name, flags, running) in cases {
        bench.load(&report(name));
        bench.cure(&format!("{} {flags}", report(name)), running);
    }

    // The garbage collector would take pods whose DaemonSet does not exist, so they get real ones.
    bench.clear();
    let objects = bench.0.read_objects("examples/reports/host-network-port-clash.yaml");
    bench.0.load_objects(objects.iter().filter(|object| object["kind"] != "Pod").cloned());
    for (name, running) in [("builtin-exporter-1", 2), ("exporter-1", 4)] {
        let Value::Object(pod) = objects.iter().find(|object| object["metadata"]["name"] == name).unwrap() else {
            return;
        };
        let (metadata, spec) =
            (&pod["metadata"], json!({"hostNetwork": true, "containers": pod["spec"]["containers"]}));
        let mut set = workload("DaemonSet", metadata["labels"]["app"].as_str().unwrap(), spec);
        set["metadata"]["namespace"] = metadata["namespace"].clone();
        bench.0.load_objects([set]);
        bench.until(name, |pods| {
            pods.len() == running && pods.iter().filter(|it| it["spec"]["nodeName"].is_string()).count() == 2
        });
    }
    let command = &fixes(&report("host-network-port-clash"))[0]["commands"];
    command.as_array().unwrap().iter().for_each(|command| drop(bench.sh(command.as_str().unwrap()).exits(0)));
    bench.until("the exporters", |pods| pods.len() == 2 && pods.iter().all(|pod| pod["spec"]["nodeName"].is_string()));
    bench.0.kubectl(["delete", "ds", "-A", "--all"]);
}

fn workload(kind: &str, name: &str, spec: Value) -> Value {
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": spec});
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": {"app": name}}, "template": template}})
}

fn pod(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"app": name}}, "spec": spec})
}

fn two_nodes(bench: &Bench, taints: Value) {
    bench.clear();
    bench.0.load_objects(["a", "b"].map(|name| {
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {"disk": "ssd", "kubernetes.io/hostname": name}}, "spec": {"taints": taints},
            "status": {"allocatable": {"cpu": "2", "pods": "9"}, "capacity": {"cpu": "2", "pods": "9"}}})
    }));
}

fn spec(cpu: &str) -> Value {
    let env = json!([{"name": "KEEP", "value": "it's $HOME"}]);
    json!({"containers": [{"name": "main", "image": "app", "env": env, "resources": {"requests": {"cpu": cpu}}}]})
}

fn with(mut spec: Value, field: &str, value: impl Into<Value>) -> Value {
    spec[field] = value.into();
    spec
}

fn other_kinds_on_a_live_cluster(bench: &Bench) {
    let misspelt = with(spec("100m"), "nodeSelector", json!({"disk": "SSD"}));
    let mut job = workload("Job", "job", with(misspelt.clone(), "restartPolicy", "Never"));
    (job["apiVersion"], job["spec"]["selector"]) = ("batch/v1".into(), Value::Null);
    two_nodes(bench, Value::Null);
    bench.0.load_objects([
        workload("StatefulSet", "set", misspelt.clone()),
        workload("ReplicaSet", "rs", misspelt.clone()),
        job,
    ]);
    bench.0.load_objects([pod("bare", misspelt)]);
    bench.until("four pods", |pods| pods.len() == 4);
    assert!(
        fixes(&bench.live())[0]["commands"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it.to_string().contains("--context local"))
    );
    for pod in bench.cure(&bench.live(), 4) {
        assert_eq!(pod["spec"]["containers"][0]["env"][0]["value"], "it's $HOME");
    }

    two_nodes(bench, json!([{"key": "team", "value": "x", "effect": "NoSchedule"}]));
    let uid = bench.0.load_objects([pod("tolerant", spec("100m"))])[0]["metadata"]["uid"].take();
    assert_eq!(bench.cure(&bench.live(), 1)[0]["metadata"]["uid"], uid, "a toleration is added in place");

    two_nodes(bench, Value::Null);
    bench.0.load_objects(["a", "b"].map(|node| pod(node, with(spec("900m"), "nodeName", node))));
    bench.0.load_objects([pod("wide", spec("1500m"))]);
    bench.cure(&bench.live(), 3);
    assert!(!bench.0.kubectl(["get", "nodes"]).contains("SchedulingDisabled"));
}

/// The running pods' own anti-affinity outlives the edit, and would keep their replacements out.
fn more_replicas_than_quota(bench: &Bench) {
    let mut web = workload("Deployment", "web", spec("100m"));
    web["spec"]["replicas"] = 3.into();
    two_nodes(bench, Value::Null);
    bench.0.kubectl("create quota team --hard=requests.cpu=200m".split(' '));
    bench.0.kubectl(["wait", "--for=jsonpath={.status.used}", "--timeout=90s", "quota", "team"]);
    bench.0.load_objects([web]);
    bench.until("the quota to fill", |pods| pods.iter().filter(|pod| pod["spec"]["nodeName"].is_string()).count() == 2);
    bench.cure(&format!("deploy/web {}", bench.live()), 3);
}

fn more_replicas_than_nodes(bench: &Bench) {
    for kind in ["Deployment", "StatefulSet"] {
        let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "web"}}});
        let apart = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
        let mut web = workload(kind, "web", with(spec("100m"), "affinity", apart));
        web["spec"]["replicas"] = 3.into();
        two_nodes(bench, Value::Null);
        bench.0.load_objects([web]);
        bench.until_one_waits();
        bench.cure(&bench.live(), 3);
    }
}

fn a_failed_recreation_loses_nothing(bench: &Bench) {
    two_nodes(bench, Value::Null);
    bench.0.load_objects([pod("precious", with(spec("100m"), "nodeSelector", json!({"disk": "SSD"})))]);
    let command = fixes(&bench.live())[0]["commands"][0].as_str().unwrap().to_owned();
    // From now on the old pod can be deleted, but no new one made.
    let limits = json!({"limits": [{"type": "Container", "max": {"cpu": "1m"}}]});
    bench.0.load_objects([
        json!({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "none"}, "spec": limits}),
    ]);
    for _ in 0..2 {
        assert_ne!(bench.sh(&command).status, 0);
    }
    assert!(bench.sh("cat pod-precious.*").exits(0).stdout.contains("it's $HOME"));
}
