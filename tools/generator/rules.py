"""Affinities, spread constraints and scheduler profiles."""

from generator.draft import APPS, NAMESPACES, ZONES, Draft
from objects import HOST, ZONE, Object


class Rules(Draft):
    def node_term(self) -> Object:
        if self.chance(0.1):
            return {
                "matchFields": [
                    {
                        "key": "metadata.name",
                        "operator": self.choice(["In", "In", "NotIn"]),
                        "values": [self.choice(self.nodes)],
                    }
                ]
            }
        return {
            "matchExpressions": self.some(
                [
                    {
                        "key": "pool",
                        "operator": self.choice(["In", "NotIn"]),
                        "values": self.some(["general", "memory", "gpu"]),
                    },
                    {"key": ZONE, "operator": self.choice(["In", "NotIn"]), "values": self.some(ZONES)},
                    {"key": "disk", "operator": self.choice(["Exists", "DoesNotExist"])},
                    {"key": "generation", "operator": self.choice(["Gt", "Lt"]), "values": [str(self.randint(3, 7))]},
                ]
            )
        }

    def node_affinity(self) -> Object:
        return {
            **self.maybe(
                0.6,
                requiredDuringSchedulingIgnoredDuringExecution={
                    "nodeSelectorTerms": [self.node_term() for _ in range(self.randint(1, 2))]
                },
            ),
            **self.maybe(
                0.7,
                preferredDuringSchedulingIgnoredDuringExecution=[
                    {"weight": self.randint(1, 100), "preference": self.node_term()} for _ in range(self.randint(1, 3))
                ],
            ),
        }

    def selector(self, app: str) -> Object:
        own: list[Object] = [{"matchLabels": {"app": app}}] * 5
        return self.choice(
            [
                *own,
                {"matchLabels": {"app": self.choice(APPS)}},
                {"matchLabels": {"app": "absent"}},
                {},
                {
                    "matchExpressions": [
                        {"key": "app", "operator": self.choice(["In", "NotIn"]), "values": self.some(APPS)}
                    ]
                },
                {"matchExpressions": [{"key": "canary", "operator": self.choice(["Exists", "DoesNotExist"])}]},
            ]
        )

    def pod_term(self, app: str, topologies: list[str]) -> Object:
        return {
            "labelSelector": self.selector(app),
            "topologyKey": self.choice(topologies),
            **self.maybe(0.2, namespaces=self.some(NAMESPACES)),
            **self.maybe(0.15, 31, matchLabelKeys=["rev"]),
            **self.maybe(0.2, 24, namespaceSelector=self.choice([{}, {"matchLabels": {"team": "x"}}])),
        }

    def pod_affinity(self, app: str, hard: float, topologies: list[str]) -> Object:
        return {
            **self.maybe(
                hard,
                requiredDuringSchedulingIgnoredDuringExecution=[
                    self.pod_term(app, topologies) for _ in range(self.choice([1, 1, 2]))
                ],
            ),
            **self.maybe(
                0.5,
                preferredDuringSchedulingIgnoredDuringExecution=[
                    {"weight": self.randint(1, 100), "podAffinityTerm": self.pod_term(app, [HOST, ZONE])}
                ],
            ),
        }

    def spread(self, app: str, topology: str) -> Object:
        hard, policy = self.chance(0.6), ["Honor", "Ignore"]
        return {
            "maxSkew": self.choice([1, 1, 2]),
            "topologyKey": topology,
            "labelSelector": self.selector(app),
            "whenUnsatisfiable": "DoNotSchedule" if hard else "ScheduleAnyway",
            **self.maybe(0.25 * hard, 27, minDomains=self.randint(2, 5)),
            **self.maybe(0.2, 27, matchLabelKeys=["rev"]),
            **self.maybe(0.3, 26, nodeAffinityPolicy=self.choice(policy)),
            **self.maybe(0.3, 26, nodeTaintsPolicy=self.choice(policy)),
        }

    def config(self) -> None:
        weighed = [
            {"name": name, "weight": self.randint(1, 5)}
            for name in ["cpu", "memory"] + ["example.com/gpu"] * self.randint(0, 1)
        ]
        strategy: Object = {
            "type": self.choice(["MostAllocated", "LeastAllocated", "RequestedToCapacityRatio"]),
            "resources": weighed,
        }
        if strategy["type"] == "RequestedToCapacityRatio":
            strategy["requestedToCapacityRatio"] = {
                "shape": [{"utilization": at, "score": self.randint(0, 10)} for at in (0, self.randint(20, 80), 100)]
            }
        args = {
            "NodeResourcesFit": {"scoringStrategy": strategy, **self.maybe(0.3, ignoredResources=["example.com/gpu"])},
            **self.maybe(0.5, InterPodAffinity={"hardPodAffinityWeight": self.choice([0, 20, 100])}),
            **self.maybe(0.4, NodeAffinity={"addedAffinity": self.node_affinity()}),
            **self.maybe(
                0.5,
                PodTopologySpread={
                    "defaultingType": "List",
                    "defaultConstraints": [
                        {
                            "maxSkew": 1,
                            "topologyKey": ZONE,
                            "whenUnsatisfiable": self.choice(["DoNotSchedule", "ScheduleAnyway"]),
                        }
                    ],
                },
            ),
        }
        scorers = self.sample(
            ["NodeAffinity", "ImageLocality", "TaintToleration", "NodeResourcesBalancedAllocation"], 2
        )
        self.objects.append(
            {
                "apiVersion": "kubescheduler.config.k8s.io/v1",
                "kind": "KubeSchedulerConfiguration",
                "profiles": [
                    {
                        "schedulerName": "default-scheduler",
                        "plugins": {
                            "score": {
                                "enabled": [{"name": scorers[0], "weight": self.randint(2, 9)}],
                                "disabled": [{"name": scorers[1]}],
                            }
                        },
                        "pluginConfig": [{"name": name, "args": value} for name, value in args.items()],
                    }
                ],
            }
        )
