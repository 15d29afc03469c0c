#!/usr/bin/env python3
"""Writes a large cluster, and four batches of pods to place on it.

    large.py --out DIR [--nodes 5000] [--pods 150000] [--batch 3000] [--yaml]

DIR/cluster.json has the size and layout of `kubectl get nodes,pods -A -o json`, and 20 Pending
pods. The batches are plain.json, spread.json, anti-affinity.json and unique.json; in the last,
no two pods have the same requests.
"""

import argparse
import json
import random
import textwrap
from collections.abc import Iterator
from pathlib import Path

from objects import HOST, ZONE, Object

BATCHES = ("plain", "spread", "anti-affinity", "unique")
TIME = "2026-01-01T00:00:00Z"
SHAPES = {"m.xlarge": (16, 64), "c.2xlarge": (32, 64), "r.2xlarge": (32, 256)}
REPLICAS = 100


def node(index: int, rng: random.Random) -> Object:
    name, shape = f"node-{index:05}", rng.choice(list(SHAPES))
    size = {
        "cpu": str(SHAPES[shape][0]),
        "memory": f"{SHAPES[shape][1]}Gi",
        "pods": "110",
        "ephemeral-storage": "100Gi",
    }
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "creationTimestamp": TIME,
            "labels": {
                HOST: name,
                ZONE: "abc"[index % 3],
                "node.kubernetes.io/instance-type": shape,
                "kubernetes.io/os": "linux",
                "kubernetes.io/arch": "amd64",
                "pool": f"pool-{index % 20}",
                "capacity": rng.choice(["spot", "on-demand"]),
            },
        },
        "spec": {"taints": [{"key": "dedicated", "value": "batch", "effect": "NoSchedule"}] if index % 20 == 0 else []},
        "status": {
            "allocatable": size,
            "capacity": size,
            "nodeInfo": {"kubeletVersion": "v1.34.3"},
            "conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": TIME}],
            "images": [
                {"names": [f"example.com/app-{i}:1"], "sizeBytes": (i + 1) * 7_000_000}
                for i in rng.sample(range(100), 15)
            ],
        },
    }


def rules(kind: str, app: str) -> Object:
    selector = {"labelSelector": {"matchLabels": {"app": app}}}
    if kind == "spread":
        return {
            "topologySpreadConstraints": [
                {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule", **selector},
                {"maxSkew": 1, "topologyKey": HOST, "whenUnsatisfiable": "ScheduleAnyway", **selector},
            ]
        }
    if kind == "anti-affinity":
        return {
            "affinity": {
                "podAntiAffinity": {
                    "requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": HOST, **selector}],
                    "preferredDuringSchedulingIgnoredDuringExecution": [
                        {"weight": 100, "podAffinityTerm": {"topologyKey": ZONE, **selector}}
                    ],
                }
            }
        }
    if kind == "unique":
        return {
            "affinity": {
                "nodeAffinity": {
                    "preferredDuringSchedulingIgnoredDuringExecution": [
                        {
                            "weight": 50,
                            "preference": {
                                "matchExpressions": [{"key": "capacity", "operator": "In", "values": ["spot"]}]
                            },
                        }
                    ]
                }
            }
        }
    return {}


def pod(name: str, app: str, number: int, kind: str, cpu: int, memory: int) -> Object:
    container = {
        "name": "main",
        "image": f"example.com/app-{number % 100}:1",
        "resources": {"requests": {"cpu": f"{cpu}m", "memory": f"{memory}Mi"}},
    }
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": "default", "labels": {"app": app}},
        "spec": {"containers": [container], **rules(kind, app)},
    }


def resident(index: int, nodes: int, rng: random.Random) -> Object:
    """A running pod, with the many fields that a real one has and that scheduling ignores."""
    number = index // REPLICAS
    kind = {0: "anti-affinity", 1: "spread"}.get(number % 10, "plain")
    obj = pod(
        f"app-{number}-{index % REPLICAS}", f"app-{number}", number, kind, 50 + number % 7 * 75, 128 + number % 5 * 256
    )
    obj["metadata"].update(
        creationTimestamp=TIME,
        uid=f"{rng.getrandbits(128):032x}",
        annotations={"checksum/config": f"{rng.getrandbits(256):064x}", "prometheus.io/scrape": "true"},
    )
    obj["metadata"]["labels"].update({"pod-template-hash": f"{number:010x}", "team": f"team-{number % 40}"})
    obj["spec"].update(
        nodeName=f"node-{(index + index // nodes) % nodes:05}",
        restartPolicy="Always",
        dnsPolicy="ClusterFirst",
        tolerations=[
            {"key": f"node.kubernetes.io/{key}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
            for key in ("not-ready", "unreachable")
        ],
        volumes=[{"name": "config", "configMap": {"name": f"app-{number}"}}],
    )
    obj["spec"]["containers"][0].update(
        env=[{"name": f"SETTING_{i}", "value": f"{rng.getrandbits(96):024x}"} for i in range(8)],
        ports=[{"containerPort": 8080, "protocol": "TCP"}],
        volumeMounts=[{"name": "config", "mountPath": "/etc/app"}],
        readinessProbe={"httpGet": {"path": "/ready", "port": 8080}, "periodSeconds": 10},
    )
    obj["status"] = {
        "phase": "Running",
        "startTime": TIME,
        "qosClass": "Burstable",
        "conditions": [
            {"type": condition, "status": "True", "lastProbeTime": None, "lastTransitionTime": TIME}
            for condition in ("Initialized", "Ready", "ContainersReady", "PodScheduled")
        ],
        "containerStatuses": [
            {
                "name": "main",
                "ready": True,
                "restartCount": 0,
                "image": "example.com/app:1",
                "imageID": f"sha256:{number:064x}",
                "containerID": f"containerd://{rng.getrandbits(256):064x}",
                "state": {"running": {"startedAt": TIME}},
            }
        ],
    }
    return obj


def cluster(nodes: int, pods: int) -> Iterator[Object]:
    rng = random.Random(1)
    yield from (node(i, rng) for i in range(nodes))
    yield from (resident(i, nodes, rng) for i in range(pods))
    yield from stuck_pods()


def stuck_pods() -> Iterator[Object]:
    for i in range(20):
        stuck = pod(f"stuck-{i}", f"stuck-{i}", i, "anti-affinity", 33_000 + i, 512)
        stuck["spec"]["nodeSelector"] = {"pool": f"pool-{i}"}
        yield stuck


def batch(kind: str, size: int) -> Iterator[Object]:
    apps = max(1, size // REPLICAS)
    for i in range(size):
        number = i if kind == "unique" else i % apps
        yield pod(f"{kind}-{i:05}", f"{kind}-{number}", number, kind, 100 + number % 400, 128 + number // 400 * 64)


def write_json(path: Path, objects: Iterator[Object]) -> None:
    with path.open("w") as out:
        out.write('{\n    "apiVersion": "v1",\n    "items": [\n')
        for i, obj in enumerate(objects):
            out.write(
                ",\n" * bool(i) + " " * 8 + json.dumps(obj, indent=4, sort_keys=True).replace("\n", "\n" + " " * 8)
            )
        out.write('\n    ],\n    "kind": "List"\n}\n')


def write_yaml(path: Path, objects: Iterator[Object]) -> None:
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    with path.open("w") as out:
        out.write("apiVersion: v1\nitems:\n")
        for obj in objects:
            out.write("-" + textwrap.indent(yaml.dump(json.loads(json.dumps(obj)), Dumper=dumper), "  ")[1:])
        out.write("kind: List\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--pods", type=int, default=150_000)
    parser.add_argument("--batch", type=int, default=3000)
    parser.add_argument("--yaml", action="store_true", help="also write cluster.yaml")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    write_json(args.out / "cluster.json", cluster(args.nodes, args.pods))
    if args.yaml:
        write_yaml(args.out / "cluster.yaml", cluster(args.nodes, args.pods))
    for kind in BATCHES:
        write_json(args.out / f"{kind}.json", batch(kind, args.batch))


if __name__ == "__main__":
    main()
