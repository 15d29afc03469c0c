"""Storage classes, volumes and claims."""

from generator.draft import ZONES, Draft, make
from objects import HOST, ZONE, Object

DRIVER = "disk.example.com"


class Storage(Draft):
    def storage(self) -> None:
        late = {"volumeBindingMode": "WaitForFirstConsumer"}
        api = "storage.k8s.io/v1"
        self.objects += [
            make(api, "StorageClass", "now", provisioner=DRIVER),
            make(api, "StorageClass", "late", provisioner=DRIVER, **late),
            make(api, "StorageClass", "local", provisioner="kubernetes.io/no-provisioner", **late),
            make(
                api,
                "StorageClass",
                "zonal",
                provisioner=DRIVER,
                **late,
                allowedTopologies=[{"matchLabelExpressions": [{"key": ZONE, "values": self.some(ZONES)}]}],
            ),
            make(api, "StorageClass", "sized", provisioner="lvm.example.com", **late),
            make(api, "CSIDriver", "lvm.example.com", spec={"storageCapacity": True}),
        ]
        for node in self.nodes:
            self.objects.append(
                make(
                    api,
                    "CSINode",
                    node,
                    spec={
                        "drivers": [{"name": DRIVER, "nodeID": node, "allocatable": {"count": self.choice([2, 3, 25])}}]
                    },
                )
            )
            if self.chance(0.6):
                self.objects.append(
                    make(
                        api,
                        "CSIStorageCapacity",
                        node,
                        "default",
                        storageClassName="sized",
                        capacity=self.choice(["5Gi", "50Gi"]),
                        nodeTopology={"matchLabels": {HOST: node}},
                    )
                )
            if self.chance(0.4):
                self.objects.append(
                    make(
                        "v1",
                        "PersistentVolume",
                        f"local-{node}",
                        status={"phase": "Available"},
                        spec={
                            "storageClassName": "local",
                            "capacity": {"storage": self.choice(["5Gi", "50Gi"])},
                            "accessModes": ["ReadWriteOnce"],
                            "local": {"path": "/data"},
                            "nodeAffinity": self.pinned(HOST, node),
                        },
                    )
                )

    def pinned(self, label: str, value: str) -> Object:
        return {
            "required": {
                "nodeSelectorTerms": [{"matchExpressions": [{"key": label, "operator": "In", "values": [value]}]}]
            }
        }

    def claim(self, name: str, namespace: str, node: str | None) -> str:
        """Adds a claim for a pod on `node`, or for a probe, and returns its name."""
        kind = (
            "bound"
            if node
            else self.choice(["bound"] * 10 + ["late", "zonal", "local", "sized", "taken"] * 3 + ["now", "missing"])
        )
        if kind == "missing":
            return name
        if kind == "taken":
            return self.choice(
                [
                    str(obj["metadata"]["name"])
                    for obj in self.objects
                    if obj["kind"] == "PersistentVolumeClaim" and obj["metadata"]["namespace"] == namespace
                ]
                or [name]
            )
        modes = [
            self.choice(["ReadWriteOnce", "ReadWriteOncePod"])
            if kind == "bound" and self.minor >= 29
            else "ReadWriteOnce"
        ]
        claim = make(
            "v1",
            "PersistentVolumeClaim",
            name,
            namespace,
            spec={"accessModes": modes, "storageClassName": kind, "resources": {"requests": {"storage": "10Gi"}}},
        )
        if kind == "bound":
            zone, by_label = self.zone.get(node or "") or self.choice(ZONES), self.chance(0.3)
            claim["spec"].update(storageClassName="late", volumeName=f"pv-{name}")
            claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
            claim["status"] = {"phase": "Bound"}
            self.objects.append(
                make(
                    "v1",
                    "PersistentVolume",
                    f"pv-{name}",
                    status={"phase": "Bound"},
                    metadata={"labels": {ZONE: zone} if by_label else {}},
                    spec={
                        "storageClassName": "late",
                        "capacity": {"storage": "10Gi"},
                        "accessModes": modes,
                        "csi": {"driver": DRIVER, "volumeHandle": name},
                        "claimRef": {"namespace": namespace, "name": name},
                        **({} if by_label else {"nodeAffinity": self.pinned(ZONE, zone)}),
                    },
                )
            )
        self.objects.append(claim)
        return name
