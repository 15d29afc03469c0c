//! Seeded nodes and pods that use every index of the state.

use std::sync::Arc;

use fastrand::Rng;
use podfit_model::{Node, Pod};
use serde_json::{Value, json};

const KEYS: [&str; 3] = ["kubernetes.io/hostname", "topology.kubernetes.io/zone", "rack"];

fn one_of<'a>(rng: &mut Rng, items: &[&'a str]) -> &'a str {
    items[rng.usize(..items.len())]
}

fn sometimes(rng: &mut Rng, one_in: u8, make: impl FnOnce(&mut Rng) -> Value) -> Value {
    if rng.u8(..one_in) == 0 { make(rng) } else { Value::Null }
}

pub fn node(rng: &mut Rng, name: &str) -> Arc<Node> {
    let mut labels = json!({KEYS[0]: name, KEYS[2]: rng.u8(..9).to_string()});
    if rng.u8(..8) > 0 {
        labels[KEYS[1]] = json!(one_of(rng, &["a", "b", "c"]));
    }
    let taints =
        sometimes(rng, 4, |rng| json!([{"key": "t", "effect": one_of(rng, &["NoSchedule", "PreferNoSchedule"])}]));
    let cpu = if rng.u8(..20) == 0 { "0".to_owned() } else { format!("{}m", rng.u32(500..9000)) };
    let memory = if rng.u8(..20) == 0 { rng.u64(1 << 46..1 << 56) } else { rng.u64(1 << 29..1 << 35) };
    let images = sometimes(rng, 3, |_| json!([{"names": ["app:1"], "sizeBytes": 900 << 20}]));
    let status = json!({"allocatable": {"cpu": cpu, "memory": memory, "pods": rng.u8(2..30)}, "images": images});
    let spec = json!({"taints": taints, "unschedulable": rng.u8(..15) == 0});
    Arc::new(
        serde_json::from_value(json!({"metadata": {"name": name, "labels": labels}, "spec": spec, "status": status}))
            .unwrap(),
    )
}

fn selector(rng: &mut Rng) -> Value {
    let app = one_of(rng, &["web", "db", "job"]);
    match rng.u8(..4) {
        0 => {
            json!({"matchExpressions": [{"key": "app", "operator": one_of(rng, &["In", "NotIn"]), "values": [app, "web"]}]})
        }
        _ => json!({"matchLabels": {"app": app}}),
    }
}

fn pod_terms(rng: &mut Rng) -> Value {
    let term = |rng: &mut Rng| json!({"labelSelector": selector(rng), "topologyKey": one_of(rng, &KEYS)});
    json!({
        "requiredDuringSchedulingIgnoredDuringExecution": sometimes(rng, 12, |rng| json!([term(rng)])),
        "preferredDuringSchedulingIgnoredDuringExecution": sometimes(rng, 3, |rng| json!([{"weight": rng.u8(1..=100), "podAffinityTerm": term(rng)}])),
    })
}

pub fn pod(rng: &mut Rng, name: &str) -> Arc<Pod> {
    let requests = json!({"cpu": format!("{}m", rng.u32(..3000)), "memory": rng.u64(..1 << 31)});
    let ports = sometimes(rng, 6, |rng| json!([{"containerPort": 80, "hostPort": rng.u8(80..82)}]));
    let spread = sometimes(rng, 2, |rng| {
        let when = one_of(rng, &["DoNotSchedule", "ScheduleAnyway"]);
        json!([{"maxSkew": rng.u8(1..3), "topologyKey": one_of(rng, &KEYS), "whenUnsatisfiable": when, "labelSelector": selector(rng)}])
    });
    let spec = json!({
        "priority": rng.u8(..3),
        "containers": [{"name": "main", "image": "app:1", "resources": {"requests": requests}, "ports": ports}],
        "nodeSelector": sometimes(rng, 4, |rng| json!({"rack": rng.u8(..9).to_string()})),
        "affinity": {"podAffinity": pod_terms(rng), "podAntiAffinity": pod_terms(rng)},
        "topologySpreadConstraints": spread,
    });
    let metadata = json!({"name": name, "namespace": one_of(rng, &["default", "default", "other"]), "labels": {"app": one_of(rng, &["web", "db", "job"])}});
    Arc::new(serde_json::from_value(json!({"metadata": metadata, "spec": spec})).unwrap())
}
