//! Small objects, and seeded clusters made of them.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{HOST, ZONE};

pub fn node(name: &str, zone: &str, cpu: usize) -> Value {
    let size = json!({"cpu": cpu.to_string(), "memory": "16Gi", "pods": "110"});
    let status = json!({"allocatable": size, "capacity": size, "conditions": [{"type": "Ready", "status": "True"}]});
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {HOST: name, ZONE: zone}}, "status": status})
}

/// Each of its pods requests one CPU.
pub fn workload(kind: &str, name: &str, replicas: usize, mut rules: Value) -> Value {
    rules["containers"] = json!([{"name": "main", "image": "app:1", "resources": {"requests": {"cpu": "1"}}}]);
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": rules});
    let mut spec = json!({"selector": {"matchLabels": {"app": name}}, "template": template});
    if kind != "DaemonSet" {
        spec["replicas"] = json!(replicas);
    }
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name, "namespace": "default"}, "spec": spec})
}

pub fn paced(mut deployment: Value, surge: usize, unavailable: usize) -> Value {
    deployment["spec"]["strategy"] = json!({"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}});
    deployment
}

pub fn pod(name: &str, app: &str, node: &str) -> Value {
    let mut spec = workload("Pod", app, 1, json!({}))["spec"]["template"]["spec"].take();
    spec["nodeName"] = json!(node);
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"app": app}}, "spec": spec})
}

pub fn budget(app: &str, field: &str, pods: usize) -> Value {
    let spec = json!({"selector": {"matchLabels": {"app": app}}, field: pods});
    json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": app, "namespace": "default"}, "spec": spec})
}

pub fn apart(key: &str, app: &str) -> Value {
    let term = json!({"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}});
    json!({"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}})
}

pub fn spread(key: &str, skew: usize) -> Value {
    let selector = json!({"matchLabels": {"app": "web"}});
    let constraint =
        json!({"topologyKey": key, "maxSkew": skew, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector});
    json!({"topologySpreadConstraints": [constraint]})
}

fn pick<T: Clone>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())].clone()
}

fn rules(random: &mut Rng) -> Value {
    let mut rules = match random.u8(..8) {
        0..=2 => apart(HOST, "web"),
        3 => apart(pick(random, &[ZONE, HOST]), pick(random, &["web", "other"])),
        4 if random.bool() => {
            json!({"affinity": {"podAffinity": apart(ZONE, pick(random, &["web", "other"]))["affinity"]["podAntiAffinity"]}})
        }
        _ => json!({}),
    };
    let mut constraints = Vec::new();
    for (key, odds) in [(ZONE, 2), (HOST, 5)] {
        if random.u8(..odds) == 0 {
            let mut constraint = spread(key, pick(random, &[1, 1, 2]))["topologySpreadConstraints"][0].take();
            match random.u8(..8) {
                0..=2 => constraint["matchLabelKeys"] = json!(["pod-template-hash"]),
                3 => constraint["nodeTaintsPolicy"] = json!("Honor"),
                4 => constraint["minDomains"] = json!(3),
                _ => {}
            }
            constraints.push(constraint);
        }
    }
    rules["topologySpreadConstraints"] = json!(constraints);
    match random.u8(..12) {
        0 => rules["nodeSelector"] = json!({ZONE: "a"}),
        1 => rules["priority"] = json!(10),
        _ => {}
    }
    rules
}

/// Up to four nodes, a workload named web, and sometimes neighbours and a budget.
pub fn cluster(random: &mut Rng) -> Vec<Value> {
    let (nodes, usual) = (random.usize(2..=4), pick(random, &[1, 2, 4, 8, 8]));
    let mut objects = Vec::new();
    for index in 0..nodes {
        let cpu = if random.u8(..4) == 0 { random.usize(1..=3) } else { usual };
        objects.push(node(&format!("n{index}"), ["a", "b"][index % 2], cpu));
        if random.u8(..12) == 0 {
            objects[index]["spec"] = json!({"taints": [{"key": "reserved", "effect": "NoSchedule"}]});
        }
    }
    let kind = pick(random, &["Deployment", "Deployment", "Deployment", "Deployment", "StatefulSet", "DaemonSet"]);
    let web = workload(kind, "web", random.usize(1..=3), rules(random));
    let mut web = match random.u8(..4) {
        0 if kind == "Deployment" => paced(web, 0, 1),
        1 if kind == "Deployment" => paced(web, 1, 1),
        _ => web,
    };
    if kind == "Deployment" && random.u8(..8) == 0 {
        web["spec"]["strategy"] = json!({"type": "Recreate"});
    }
    objects.push(web);
    match random.u8(..8) {
        0 => {
            objects.push(workload("Deployment", "other", 1, if random.bool() { json!({}) } else { apart(HOST, "web") }))
        }
        1 | 2 => objects.push(pod("resident", pick(random, &["web", "other"]), &format!("n{}", random.usize(..nodes)))),
        _ => {}
    }
    if random.u8(..3) == 0 {
        objects.push(budget("web", pick(random, &["maxUnavailable", "minAvailable"]), random.usize(1..=2)));
    }
    objects
}
