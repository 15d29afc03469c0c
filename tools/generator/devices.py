"""Devices and claims on them."""

from generator.draft import Draft, make
from objects import Object


class Devices(Draft):
    def devices(self) -> None:
        """Dynamic resource allocation: a class, the nodes' devices, and claims that hold some."""
        api, driver = "resource.k8s.io/v1", "gpu.example.com"
        self.objects.append(
            make(
                api, "DeviceClass", "gpu", spec={"selectors": [{"cel": {"expression": f'device.driver == "{driver}"'}}]}
            )
        )
        for node in filter(lambda _: self.chance(0.75), self.nodes):
            devices = [
                {
                    "name": f"gpu-{i}",
                    "capacity": {"memory": {"value": self.choice(["16Gi", "80Gi"])}},
                    "attributes": {
                        "model": {"string": self.choice(["t4", "h100"])},
                        "numa": {"int": self.randint(0, 1)},
                    },
                }
                for i in range(self.choice([1, 2, 4]))
            ]
            self.objects.append(
                make(
                    api,
                    "ResourceSlice",
                    node,
                    spec={
                        "driver": driver,
                        "nodeName": node,
                        "devices": devices,
                        "pool": {"name": node, "generation": 1, "resourceSliceCount": 1},
                    },
                )
            )
            if self.chance(0.5):
                self.objects.append(
                    make(
                        api,
                        "ResourceClaim",
                        f"held-{node}",
                        "default",
                        spec={"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}},
                        status={
                            "allocation": {
                                "devices": {
                                    "results": [{"request": "gpu", "driver": driver, "pool": node, "device": "gpu-0"}]
                                },
                                "nodeSelector": {
                                    "nodeSelectorTerms": [
                                        {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
                                    ]
                                },
                            },
                            "reservedFor": [{"resource": "pods", "name": "holder", "uid": "1"}],
                        },
                    )
                )

    def device_claim(self, name: str, namespace: str) -> str:
        held: list[str] = [
            obj["metadata"]["name"] for obj in self.objects if obj["metadata"]["name"].startswith("held-")
        ]
        if held and namespace == "default" and self.chance(0.15):
            return self.choice(held)
        tests = [
            'device.attributes["gpu.example.com"].model == "h100"',
            'device.capacity["gpu.example.com"].memory.compareTo(quantity("40Gi")) >= 0',
        ]
        amounts: list[Object] = [{"count": 1}] * 3
        amounts += [{"count": 2}, {"allocationMode": "All"}]
        requests = [
            {
                "name": f"r{i}",
                "exactly": {
                    "deviceClassName": "gpu",
                    **self.choice(amounts),
                    **self.maybe(0.5, selectors=[{"cel": {"expression": self.choice(tests)}}]),
                },
            }
            for i in range(self.choice([1, 1, 2]))
        ]
        self.objects.append(
            make(
                "resource.k8s.io/v1",
                "ResourceClaim",
                name,
                namespace,
                spec={
                    "devices": {
                        "requests": requests,
                        **self.maybe(0.3, constraints=[{"matchAttribute": "gpu.example.com/numa"}]),
                    }
                },
            )
        )
        return name
