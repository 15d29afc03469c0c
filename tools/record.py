#!/usr/bin/env python3
"""Records what the real kube-scheduler decides for every unscheduled pod of a cluster.

    record.py --bin DIR --out DIR INPUT...

An INPUT is a JSON or YAML file of Kubernetes objects. Pods without `spec.nodeName` are the
probes: each is shown to the scheduler alone, against the same cluster. One
KubeSchedulerConfiguration, with one profile, may stand among the objects. README.md
describes the case folders that this writes.
"""

import argparse
import copy
import gzip
import json
import queue
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from controlplane import ControlPlane
from objects import PLURALS, Object, full_name, object_path, read_objects

FILTERS = [
    "NodeUnschedulable",
    "TaintToleration",
    "NodeAffinity",
    "NodePorts",
    "NodeResourcesFit",
    "VolumeRestrictions",
    "NodeVolumeLimits",
    "VolumeBinding",
    "VolumeZone",
    "PodTopologySpread",
    "InterPodAffinity",
    "DynamicResources",
]
NONE = {"disabled": [{"name": "*"}]}
LOG_FLAGS = ["-v=2", "--vmodule=schedule_one=10,generic_scheduler=10,eventhandlers=3"]
OLD_SCORES = re.compile(r"Plugin (\w+) scores on \S+ => \[(.*)\]")
OLD_TOTAL = re.compile(r"\] Host (\S+) => Score (-?\d+)")
OLD_FAILURE = re.compile(r"Unable to schedule \S+: no fit: (.*); waiting")
OLD_BINDING = re.compile(r"is bound successfully on node \"(.+?)\"")
FIELD = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|\S+)')


def is_probe(obj: Object) -> bool:
    return bool(obj["kind"] == "Pod" and not obj["spec"].get("nodeName"))


def profiles(profile: Object, minor: int) -> list[Object]:
    """The profile under test, kept from claiming volumes, and one profile per filter."""
    main = copy.deepcopy(profile)
    main["schedulerName"] = "default-scheduler"
    if minor < 25:
        return [main]
    main.setdefault("plugins", {}).update(reserve=NONE, preBind=NONE)
    alone = [
        {
            "schedulerName": name.lower(),
            "pluginConfig": profile.get("pluginConfig", []),
            "plugins": {
                "multiPoint": {
                    **NONE,
                    "enabled": [
                        {"name": plugin} for plugin in ("PrioritySort", "DefaultBinder", "ImageLocality", name)
                    ],
                },
                "reserve": NONE,
                "preBind": NONE,
                "postFilter": NONE,
            },
        }
        for name in filters(minor)
    ]
    return [main, *alone]


def filters(minor: int) -> list[str]:
    return [] if minor < 25 else FILTERS if minor >= 34 else FILTERS[:-1]


class Scheduler:
    """A running kube-scheduler whose decisions are read from its log."""

    def __init__(self, cluster: ControlPlane, profile: Object) -> None:
        self.cluster = cluster
        config = {"percentageOfNodesToScore": 100, "profiles": profiles(profile, cluster.minor)}
        self.process = cluster.start_scheduler(config, *LOG_FLAGS, stderr=subprocess.PIPE, text=True)
        self.lines: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self._read_log, daemon=True).start()

    def _read_log(self) -> None:
        for line in self.process.stderr or ():
            self.lines.put(line)

    def lines_about(self, pod: Object) -> Iterator[str]:
        about, last = re.compile(rf"{re.escape(full_name(pod))}[\" :]"), ""
        while True:
            try:
                last = self.lines.get(timeout=30)
            except queue.Empty:
                raise RuntimeError(f"no decision on {full_name(pod)}; the scheduler last said: {last}") from None
            # Totals do not name their pod, but only one pod is shown at a time.
            if about.search(last) or OLD_TOTAL.search(last):
                yield last

    def decide(self, pod: Object) -> Object:
        """Reads the first scheduling attempt of `pod`."""
        scores: dict[str, dict[str, int]] = {}
        totals: dict[str, int] = {}
        for line in self.lines_about(pod):
            fields = {k: json.loads(v) if v[0] == '"' else v for k, v in FIELD.findall(line)} if '] "' in line else {}
            if "Plugin scored node" in line:
                scores.setdefault(fields["node"], {})[fields["plugin"]] = int(fields["score"])
            elif match := OLD_SCORES.search(line):
                for node, score in re.findall(r"\{(\S+) (-?\d+)\}", match[2]):
                    scores.setdefault(node, {})[match[1]] = int(score)
            elif match := OLD_TOTAL.search(line):
                totals[match[1]] = int(match[2])
            elif (match := OLD_BINDING.search(line)) or "Successfully bound" in line:
                return {
                    "feasible": sorted(scores or totals) or [match[1] if match else fields["node"]],
                    "scores": {node: dict(sorted(scores[node].items())) for node in sorted(scores)},
                    **({"totals": dict(sorted(totals.items()))} if self.cluster.minor < 19 else {}),
                }
            elif (match := OLD_FAILURE.search(line)) or "no fit; waiting" in line:
                return {"feasible": [], "message": match[1] if match else fields["err"]}
            elif "Error scheduling pod" in line or "no nodes are registered" in line:
                return {"feasible": [], "error": fields.get("err", line)}
        raise RuntimeError(f"the log ended before a decision on {full_name(pod)}")

    def await_event(self, pod: Object, event: str) -> None:
        """Waits until the scheduler's cache has seen a bound pod's `add` or `delete`."""
        next(line for line in self.lines_about(pod) if f"{event} event for scheduled pod" in line.lower())
        time.sleep(0.003)  # The line is logged just before the cache changes.

    def withdraw(self, pod: Object, bound: bool) -> None:
        self.cluster.remove(pod)
        if bound:
            self.await_event(pod, "delete")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


def preemption(scheduler: Scheduler, probe: Object, residents: dict[str, Object]) -> Object | None:
    """Waits for the outcome of a preemption, then puts the victims back."""
    cluster = scheduler.cluster
    while not (status := cluster.call("GET", object_path(probe))["status"]).get("conditions"):
        time.sleep(0.01)
    if not status.get("nominatedNodeName"):
        return None
    time.sleep(0.7)  # Victims are deleted in the background.
    pods = cluster.call("GET", "/api/v1/pods")["items"]
    victims = sorted(
        full_name(pod)
        for pod in pods
        if any(c["type"] == "DisruptionTarget" for c in pod["status"].get("conditions", []))
        or ("deletionTimestamp" in pod["metadata"] and "deletionTimestamp" not in residents[full_name(pod)]["metadata"])
    )
    cluster.remove(probe)
    for victim in victims:
        cluster.remove(residents[victim])
        cluster.create(residents[victim])
        scheduler.await_event(residents[victim], "add")
    return {"node": status["nominatedNodeName"], "victims": victims}


def each_filter_alone(scheduler: Scheduler, probe: Object, nodes: set[str]) -> Object:
    """Shows a twin of the probe to each one-filter profile."""
    found: Object = {"rejectedBy": {}}
    for name in filters(scheduler.cluster.minor):
        twin = copy.deepcopy(probe)
        twin["metadata"]["name"] += f"-{name.lower()}"
        twin["spec"]["schedulerName"] = name.lower()
        if name != "NodePorts":  # Removing a pod frees its host ports even if another pod holds them too.
            for container in twin["spec"]["containers"] + twin["spec"].get("initContainers", []):
                container.pop("ports", None)
        scheduler.cluster.create(twin)
        alone = scheduler.decide(twin)
        accepted = set(alone["feasible"])
        if "error" in alone:
            found["error"] = alone["error"]
        if accepted != nodes:
            found["rejectedBy"][name] = sorted(nodes - accepted)
        scheduler.withdraw(twin, bool(accepted))
    return found


def record(cluster: ControlPlane, objects: list[Object]) -> tuple[list[Object], dict[str, Object]]:
    config = next((obj for obj in objects if obj["kind"] == "KubeSchedulerConfiguration"), {})
    given = [obj for obj in objects if obj is not config and not is_probe(obj)]
    residents = {full_name(obj): obj for obj in given if obj["kind"] == "Pod"}
    nodes = {obj["metadata"]["name"] for obj in given if obj["kind"] == "Node"}
    stored, verdicts = cluster.load(given), {}
    scheduler = Scheduler(cluster, config.get("profiles", [{}])[0])
    try:
        for probe in filter(is_probe, objects):
            stored.append(cluster.create(probe))
            verdict = scheduler.decide(probe)
            if not verdict["feasible"] and (outcome := preemption(scheduler, probe, residents)):
                verdict["preemption"] = outcome
            scheduler.withdraw(probe, bool(verdict["feasible"]))
            if filters(cluster.minor):
                verdict.update(each_filter_alone(scheduler, probe, nodes))
            verdicts[full_name(probe)] = verdict
    finally:
        scheduler.stop()
    return stored, verdicts


def wipe(cluster: ControlPlane, objects: list[Object]) -> None:
    for obj in objects:
        if obj["kind"] == "Namespace":
            cluster.call("PUT", object_path(obj), {**obj, "metadata": {"name": obj["metadata"]["name"]}})
        elif obj["kind"] in PLURALS:
            cluster.remove(obj)


def write_gzip(path: Path, text: str) -> None:
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def write_case(folder: Path, version: str, objects: list[Object], stored: list[Object], verdicts: Object) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for obj in stored:
        for field in ("managedFields", "resourceVersion", "selfLink"):
            obj["metadata"].pop(field, None)
    items = ",\n".join(json.dumps(obj, separators=(",", ":")) for obj in stored)
    write_gzip(folder / "cluster.json.gz", f'{{"apiVersion":"v1","items":[\n{items}\n],"kind":"List"}}\n')
    pods = ",\n".join(f"{json.dumps(pod)}:{json.dumps(v, separators=(',', ':'))}" for pod, v in verdicts.items())
    write_gzip(folder / "expected.json.gz", f'{{"kubeVersion":"{version}","pods":{{\n{pods}\n}}}}\n')
    for obj in objects:
        if obj["kind"] == "KubeSchedulerConfiguration":
            (folder / "scheduler.json").write_text(json.dumps(obj, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", required=True, type=Path, help="folder with etcd and the kube-* programs")
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("inputs", nargs="+", type=Path)
    args = parser.parse_args()
    with ControlPlane(args.bin) as cluster:
        version = cluster.call("GET", "/version")["gitVersion"].lstrip("v")
        for path in args.inputs:
            objects = read_objects(path)
            stored, verdicts = record(cluster, objects)
            write_case(args.out / path.stem, version, objects, stored, verdicts)
            wipe(cluster, objects)
            fit = sum(bool(verdict["feasible"]) for verdict in verdicts.values())
            print(f"{path.stem}: {len(verdicts)} pods, {fit} fit", flush=True)


if __name__ == "__main__":
    main()
