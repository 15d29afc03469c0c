"""A whole cluster: nodes, the objects around them, and pods."""

from generator.draft import APPS, NAMESPACES, make
from generator.pods import IMAGES, TAINTS, Pods
from objects import HOST, ZONE, Object

PRIORITIES = {"low": -10, "normal": 100, "high": 1000, "top": 100000}


class Cluster(Pods):
    def build(self) -> list[Object]:
        self.objects += [
            make("v1", "Namespace", name, metadata={"labels": {"team": self.choice("xy")}}) for name in NAMESPACES
        ]
        self.objects += [self.node(name) for name in self.nodes]
        self.objects.append(
            make(
                "node.k8s.io/v1" if self.minor >= 20 else "node.k8s.io/v1beta1",
                "RuntimeClass",
                "sandbox",
                handler="sandbox",
                overhead={"podFixed": {"cpu": "250m", "memory": "120Mi"}},
            )
        )
        self.owners()
        for option, add in (
            ("priority", self.priorities),
            ("volumes", self.storage),
            ("config", self.config),
            ("devices", self.devices),
        ):
            if option in self.rates:
                add()
        self.objects += [self.resident(f"pod-{i:02}", self.choice(self.nodes)) for i in range(len(self.nodes) * 2)]
        if "full" in self.rates:
            self.fill()
        self.objects += [self.pod(f"probe-{i:02}", None) for i in range(16)]
        return self.objects

    def node(self, name: str) -> Object:
        labels = {
            HOST: name,
            "pool": self.choice(["general", "memory", "gpu"]),
            "generation": str(self.randint(3, 7)),
            **({ZONE: self.zone[name]} if self.chance(0.9) else {}),
            **self.maybe(0.4, disk="ssd"),
        }
        allocatable = {
            "cpu": self.choice(["1930m", "3920m", "4", "7910m"]),
            "pods": str(self.choice([4, 29, 110, 110])),
            "memory": self.choice(["3388304Ki", "7Gi", "15Gi", "32G"]),
            "ephemeral-storage": "20Gi",
            **self.maybe(0.3, 0, **{"example.com/gpu": "2"}),
            **self.maybe(0.3, 0, **{"hugepages-2Mi": "64Mi"}),
        }
        taints = [dict(zip(("key", "value", "effect"), taint, strict=True)) for taint in TAINTS if self.chance(0.11)]
        cordoned = self.chance(0.08)
        if cordoned:
            taints.append({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"})
        # Before 1.29 the image score depends on the order in which nodes were first seen.
        images = [
            {"names": [image], "sizeBytes": size}
            for image, size in IMAGES.items()
            if self.chance(0.4) and self.minor >= 29
        ]
        return make(
            "v1",
            "Node",
            name,
            metadata={"labels": labels},
            spec={"taints": taints, "unschedulable": cordoned},
            status={
                "allocatable": allocatable,
                "capacity": allocatable,
                "images": images,
                "conditions": [{"type": "Ready", "status": "True"}],
            },
        )

    def owners(self) -> None:
        """A Service and a ReplicaSet, whose selectors drive default spreading."""
        self.objects.append(
            make("v1", "Service", "web", "default", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]})
        )
        template = {"metadata": {"labels": {"app": "cache"}}, "spec": {"containers": [{"name": "c", "image": "x"}]}}
        self.objects.append(
            make(
                "apps/v1",
                "ReplicaSet",
                "cache",
                "default",
                spec={"selector": {"matchLabels": {"app": "cache"}}, "template": template},
            )
        )

    def priorities(self) -> None:
        self.objects += [
            make("scheduling.k8s.io/v1", "PriorityClass", name, value=value) for name, value in PRIORITIES.items()
        ]
        self.objects.append(
            make("scheduling.k8s.io/v1", "PriorityClass", "patient", value=5000, preemptionPolicy="Never")
        )
        self.objects += [
            make(
                "policy/v1" if self.minor >= 21 else "policy/v1beta1",
                "PodDisruptionBudget",
                app,
                "default",
                spec={"selector": {"matchLabels": {"app": app}}, "minAvailable": 1},
                status={
                    "disruptionsAllowed": self.randint(0, 1),
                    "currentHealthy": 2,
                    "desiredHealthy": 1,
                    "expectedPods": 2,
                },
            )
            for app in self.some(APPS)
        ]

    def fill(self) -> None:
        """Takes all the CPU that is left, so that probes fit only by preemption."""

        def millis(pod: Object) -> int:
            requests = (c["resources"]["requests"].get("cpu", "0") for c in pod["spec"]["containers"])
            return sum(int(r[:-1]) if r.endswith("m") else int(float(r) * 1000) for r in requests)

        for node in [obj for obj in self.objects if obj["kind"] == "Node"]:
            name, cpu = node["metadata"]["name"], node["status"]["allocatable"]["cpu"]
            left = (int(cpu[:-1]) if cpu.endswith("m") else int(cpu) * 1000) - sum(
                millis(obj)
                for obj in self.objects
                if obj["kind"] == "Pod" and obj["spec"]["nodeName"] == name and obj["status"]["phase"] == "Running"
            )
            while left > 0:
                pod, share = (
                    self.resident(f"filler-{len(self.objects)}", name),
                    min(left, self.choice([900, 1500, 2500])),
                )
                pod["spec"]["containers"] = [
                    {"name": "c", "image": "x", "resources": {"requests": {"cpu": f"{share}m"}}}
                ]
                pod["status"]["phase"] = "Running"
                self.objects.append(pod)
                left -= share
