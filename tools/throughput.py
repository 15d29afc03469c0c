#!/usr/bin/env python3
"""Measures a scheduler binding batches of pods through a real API server.

    throughput.py --bin DIR [--podfit PATH] CLUSTER BATCH...

Each batch is created first; then a fresh scheduler starts and binds it. Prints one JSON line
per batch and scheduler: seconds from the first binding to the last, the CPU seconds and peak
memory of the scheduler's process and, for kube-scheduler, the seconds spent choosing nodes.
kube-scheduler runs twice: with its default sampling of nodes, and scoring every node.
"""

import argparse
import http.client
import json
import os
import re
import ssl
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from controlplane import ControlPlane, Process, free_port
from objects import Object, read_objects

PODS = "/api/v1/namespaces/default/pods"
SAMPLING, EVERY_NODE, PODFIT = "kube-scheduler", "kube-scheduler-every-node", "podfit"


@dataclass
class Figures:
    pods: int
    seconds: float
    cpu_seconds: float
    peak_mib: float
    choosing_seconds: float | None

    def json(self) -> Object:
        choosing = {} if self.choosing_seconds is None else {"choosingSeconds": round(self.choosing_seconds, 2)}
        return {
            "pods": self.pods,
            "seconds": round(self.seconds, 2),
            "cpuSeconds": self.cpu_seconds,
            "peakMiB": round(self.peak_mib),
            **choosing,
        }


def cpu_seconds(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def peak_mib(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def choosing_seconds(cluster: ControlPlane, port: int) -> float:
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # Self-signed, on loopback.
    connection = http.client.HTTPSConnection("127.0.0.1", port, context=context)
    connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {cluster.token}"})
    metrics = connection.getresponse().read().decode()
    return float(re.findall(r"^scheduler_scheduling_algorithm_duration_seconds_sum (\S+)", metrics, re.M)[0])


def bindings(cluster: ControlPlane, since: str) -> Iterator[str]:
    """The names of the batch's pods as they are bound. The server ends a watch that falls behind."""
    while True:
        with closing(cluster.connect()) as connection:
            query = f"watch=1&resourceVersion={since}&labelSelector=batch&fieldSelector=spec.nodeName!="
            connection.request("GET", f"{PODS}?{query}", headers={"Authorization": f"Bearer {cluster.token}"})
            for line in connection.getresponse():
                event = json.loads(line)
                if event.get("type") not in ("ADDED", "MODIFIED"):
                    raise RuntimeError(f"the watch failed: {event}")
                since = event["object"]["metadata"]["resourceVersion"]
                yield event["object"]["metadata"]["name"]


def watch_bindings(cluster: ControlPlane, since: str, count: int) -> float:
    names = bindings(cluster, since)
    bound, first = {next(names)}, time.monotonic()
    while len(bound) < count:
        bound.add(next(names))
    return time.monotonic() - first


def load_cluster(cluster: ControlPlane, objects: list[Object]) -> None:
    """Creates the nodes and the pods that have one."""
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(cluster.create, [obj for obj in objects if obj["kind"] == "Node"]))
        list(pool.map(cluster.create, [{**obj, "status": None} for obj in objects if obj["spec"].get("nodeName")]))


def start(cluster: ControlPlane, scheduler: str, podfit: str, port: int) -> Process:
    if scheduler == PODFIT:
        process = subprocess.Popen(
            [
                podfit,
                "scheduler",
                "--kubeconfig",
                cluster.kubeconfig,
                "--name",
                "default-scheduler",
                "--listen",
                f"127.0.0.1:{port}",
                "--no-leader-election",
            ],
            stderr=subprocess.DEVNULL,
        )
        cluster.processes.append(process)
        return process
    return cluster.start_scheduler(
        {"percentageOfNodesToScore": 100 if scheduler == EVERY_NODE else 0},
        f"--secure-port={port}",
        "--bind-address=127.0.0.1",
        f"--authentication-kubeconfig={cluster.kubeconfig}",
        f"--authorization-kubeconfig={cluster.kubeconfig}",
        "--authentication-skip-lookup",
    )


def measure(cluster: ControlPlane, pods: list[Object], scheduler: str, podfit: str) -> Figures:
    for pod in pods:
        pod["metadata"]["labels"]["batch"] = "yes"
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(cluster.create, pods))
        since, port = cluster.call("GET", f"{PODS}?limit=1")["metadata"]["resourceVersion"], free_port()
        process = start(cluster, scheduler, podfit, port)
        seconds = watch_bindings(cluster, since, len(pods))
        figures = Figures(
            len(pods),
            seconds,
            cpu_seconds(process.pid),
            peak_mib(process.pid),
            None if scheduler == PODFIT else choosing_seconds(cluster, port),
        )
        process.kill()
        process.wait()
        list(pool.map(cluster.remove, pods))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", required=True, type=Path, help="folder with etcd and the kube-* programs")
    parser.add_argument("--podfit", help="also measure `PODFIT scheduler`")
    parser.add_argument("--schedulers", default=f"{SAMPLING},{EVERY_NODE}")
    parser.add_argument("cluster", type=Path)
    parser.add_argument("batches", nargs="+", type=Path)
    args = parser.parse_args()
    with ControlPlane(args.bin) as cluster:
        load_cluster(cluster, read_objects(args.cluster))
        for path in args.batches:
            for scheduler in args.schedulers.split(",") + [PODFIT] * bool(args.podfit):
                figures = measure(cluster, read_objects(path), scheduler, args.podfit)
                print(json.dumps({"batch": path.stem, "scheduler": scheduler, **figures.json()}), flush=True)


if __name__ == "__main__":
    main()
