"""Pods: probes without a node, and residents with one."""

from generator.devices import Devices
from generator.draft import APPS, NAMESPACES, make
from generator.rules import Rules
from generator.storage import Storage
from objects import HOST, ZONE, Object

IMAGES = {"example.com/small:1": 5 << 20, "example.com/app:2": 300 << 20, "example.com/big:latest": 1500 << 20}
TAINTS = [
    ("dedicated", "db", "NoSchedule"),
    ("gpu", "", "NoSchedule"),
    ("spot", "true", "PreferNoSchedule"),
    ("old", "", "PreferNoSchedule"),
    ("maintenance", "now", "NoExecute"),
]


class Pods(Rules, Storage, Devices):
    def __init__(self, theme: str, seed: int, minor: int) -> None:
        super().__init__(theme, seed, minor)
        self.clock = 0
        self.nodes_with_ports: set[str | None] = set()

    def container(self, name: str, cpus: list[str]) -> Object:
        requests = {
            **self.maybe(0.85, cpu=self.choice(cpus)),
            **self.maybe(0.85, memory=self.choice(["64Mi", "500M", "1Gi", "1.5Gi"])),
        }
        limits = (
            self.choice(
                [{"example.com/gpu": "1"}, {"hugepages-2Mi": "32Mi", "memory": "2Gi"}, {"ephemeral-storage": "12Gi"}]
            )
            if self.wants("exotic", 0.4)
            else {}
        )
        return {
            "name": name,
            "image": self.choice([*IMAGES, "example.com/big"]),
            "resources": {"requests": requests, "limits": limits},
        }

    def pod(self, name: str, node: str | None) -> Object:
        app, namespace = self.choice(APPS), self.choice(["default"] * 4 + NAMESPACES)
        rarity = 0.3 if node else 1.0
        cpus = (
            ["100m", "0.5", "1"] if node else ["100m", "250m", "1", "2"] + ["3", "3500m"] * ("priority" in self.rates)
        )
        spec: Object = {
            "containers": [self.container(f"c{i}", cpus) for i in range(self.choice([1, 1, 1, 2]))],
            "affinity": {},
        }
        if self.wants("exotic", rarity):
            spec["initContainers"] = [
                {**self.container(f"i{i}", cpus), **self.maybe(0.5, 29, restartPolicy="Always")}
                for i in range(self.randint(1, 3))
            ]
        if self.wants("ports") and node not in self.nodes_with_ports:
            self.nodes_with_ports |= {node} - {None}
            spec["containers"][0]["ports"] = [
                {
                    "containerPort": 80,
                    "hostPort": self.choice([80, 443]),
                    "protocol": self.choice(["TCP", "TCP", "UDP"]),
                    **self.maybe(0.3, hostIP=self.choice(["10.0.0.1", "10.0.0.2"])),
                }
            ]
        if self.wants("tolerations", 1.5):
            spec["tolerations"] = [
                self.choice(
                    [
                        {"key": key, "value": value, "effect": effect},
                        {"key": key, "operator": "Exists"},
                        {"key": key, "value": "other"},
                        {"operator": "Exists", "effect": effect},
                    ]
                )
                for key, value, effect in self.some(TAINTS, 4)
            ]
        if not node and self.wants("node"):
            spec["affinity"]["nodeAffinity"] = self.node_affinity()
            spec.update(self.maybe(0.25, nodeSelector=self.choice([{"disk": "ssd"}, {"pool": "general"}])))
        if self.wants("pod", rarity):
            spec["affinity"].update(self.maybe(0.6, podAffinity=self.pod_affinity(app, 0.5, [HOST, ZONE, "pool"])))
            spec["affinity"].update(
                self.maybe(0.7, podAntiAffinity=self.pod_affinity(app, 0.5, [HOST, HOST, HOST, ZONE]))
            )
        if not node and self.wants("spread"):
            spec["topologySpreadConstraints"] = [self.spread(app, key) for key in self.some([HOST, ZONE, "pool"])]
        if self.wants("priority"):
            spec["priorityClassName"] = self.choice(
                ["low", "normal", "high"] if node else ["normal", "high", "top", "top", "patient"]
            )
        if self.wants("volumes", 0.5 if node else 1.0):
            claims = sorted({self.claim(f"{name}-{i}", namespace, node) for i in range(self.choice([1, 1, 2]))})
            spec["volumes"] = [
                {"name": f"v{i}", "persistentVolumeClaim": {"claimName": claim}} for i, claim in enumerate(claims)
            ]
        if not node and self.wants("devices"):
            spec["resourceClaims"] = [{"name": "gpu", "resourceClaimName": self.device_claim(name, namespace)}]
        if (
            self.wants("exotic", 0.3)
            and self.minor >= 34
            and "initContainers" not in spec
            and "priority" not in self.rates
        ):
            spec["resources"] = {"requests": {"cpu": "2" if node else "4"}}
        if self.wants("exotic", 0.3):
            spec["runtimeClassName"] = "sandbox"
        metadata: Object = {"labels": {"app": app, "rev": self.choice("12"), **self.maybe(0.2, canary="true")}}
        if (app, namespace) == ("cache", "default"):
            metadata["ownerReferences"] = [
                {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "cache", "uid": "1", "controller": True}
            ]
        return make("v1", "Pod", name, namespace, metadata=metadata, spec=spec)

    def resident(self, name: str, node: str) -> Object:
        pod = self.pod(name, node)
        pod["spec"]["nodeName"] = node
        self.clock += self.randint(1, 9)  # Distinct start times make the choice of victims deterministic.
        pod["status"] = {
            "phase": "Succeeded" if self.chance(0.05) else "Running",
            "startTime": f"2026-01-01T{self.clock // 60:02}:{self.clock % 60:02}:00Z",
        }
        if pod["status"]["phase"] == "Running" and "priority" not in self.rates and self.chance(0.08):
            pod["metadata"]["deletionTimestamp"] = "2026-01-02T00:00:00Z"
        return pod
