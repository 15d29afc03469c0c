"""A cluster under construction, and the dice that shape it."""

import random
from typing import Any, TypeVar

from objects import Object

T = TypeVar("T")

ZONES = ["a", "b", "c"]
APPS = ["web", "db", "cache", "batch"]
NAMESPACES = ["default", "shop", "data"]
# How often each kind of rule appears on a pod. The first value is the default.
THEMES: dict[str, tuple[float, dict[str, float]]] = {
    "resources": (0.05, {"exotic": 0.6, "ports": 0.3}),
    "node-affinity": (0.05, {"node": 0.9, "tolerations": 0.6}),
    "pod-affinity": (0.08, {"pod": 0.9}),
    "spread": (0.08, {"spread": 0.8, "node": 0.3}),
    "preemption": (0.1, {"priority": 1.0, "full": 1.0}),
    "volumes": (0.04, {"volumes": 0.9}),
    "devices": (0.04, {"devices": 0.9}),
    "profiles": (0.25, {"config": 1.0}),
    "mixed": (0.3, {"priority": 0.5, "volumes": 0.2}),
}
# The first minor version that can run each theme.
SINCE = {"devices": 34, "profiles": 25, "volumes": 25, "mixed": 25}
# Rules that appear only in the themes that name them.
OPT_IN = ("priority", "volumes", "config", "devices", "full")


def make(api: str, kind: str, name: str, namespace: str | None = None, **fields: Any) -> Object:
    metadata = {"name": name, **({"namespace": namespace} if namespace else {}), **fields.pop("metadata", {})}
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **fields}


class Draft(random.Random):
    def __init__(self, theme: str, seed: int, minor: int) -> None:
        super().__init__(f"{theme}-{seed}")
        self.base, self.rates = THEMES[theme]
        self.minor = minor
        self.objects: list[Object] = []
        self.nodes = [f"node-{i:02}" for i in range(self.randint(4, 14))]
        self.zone = {name: self.choice(ZONES) for name in self.nodes}

    def chance(self, p: float) -> bool:
        return self.random() < p

    def wants(self, rule: str, scale: float = 1.0) -> bool:
        return self.chance(scale * self.rates.get(rule, 0 if rule in OPT_IN else self.base))

    def some(self, items: list[T], most: int = 2) -> list[T]:
        return self.sample(items, self.randint(1, min(most, len(items))))

    def maybe(self, p: float, since: int = 0, **fields: object) -> Object:
        return fields if self.chance(p) and self.minor >= since else {}
