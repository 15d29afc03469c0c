"""The sections that need a real API server."""

import large
from benchmarks.bench import Bench, Table
from objects import read_objects
from throughput import EVERY_NODE, PODFIT, SAMPLING, measure


def live(bench: Bench) -> None:
    """`why` on a live cluster, against kubectl listing its nodes and pods."""
    server, stuck = bench.server, list(large.stuck_pods())
    server.load(stuck)
    access = ("--kubeconfig", server.kubeconfig, "-A")
    listing = (server.bin / "kubectl", "get", "nodes,pods", "-o", "json", "--cache-dir", server.dir / "cache", *access)
    kubectl = min((bench.run(*listing) for _ in range(min(bench.args.runs, 3))), key=lambda run: run.seconds)
    podfit = bench.podfit("why", *access)
    for pod in stuck:
        server.remove(pod)
    table = Table("Program", "Seconds", "CPU seconds", "Peak MiB", "Times as fast as kubectl")
    for name, run in (("kubectl get", kubectl), ("podfit why", podfit)):
        table.row(name, run.seconds, run.cpu_seconds, run.peak_mib, kubectl.seconds / run.seconds)


def placing(bench: Bench) -> None:
    """`simulate`'s time for a pod, against the time in which kube-scheduler chooses among all nodes."""
    size = bench.args.batch
    batches = {kind: bench.batch(kind, size) for kind in bench.args.kinds}
    ours = {kind: bench.placing(bench.occupied, batch) for kind, batch in batches.items()}
    table = Table("Batch", "Pods placed", "podfit, µs a pod", "kube-scheduler, µs a pod", "Times as fast")
    for kind, (seconds, placed) in ours.items():
        pods = read_objects(batches[kind])[: bench.args.reference_batch]
        theirs = (measure(bench.server, pods, EVERY_NODE, bench.args.podfit).choosing_seconds or 0) / len(pods)
        ratio = theirs * size / seconds if seconds > 0 else "too fast to measure"
        table.row(kind, placed, seconds / size * 1e6, theirs * 1e6, ratio)


def scheduler(bench: Bench) -> None:
    """`podfit scheduler` scoring every node, against kube-scheduler with its default sampling."""
    table = Table("Batch", "Scheduler", "Pods a second", "Ratio", "CPU seconds", "Ratio", "Peak MiB", "Ratio")
    for kind in bench.args.kinds:
        batch, reference = bench.batch(kind, bench.args.batch), None
        for name in (SAMPLING, PODFIT):
            got = measure(bench.server, read_objects(batch), name, bench.args.podfit)
            reference = reference or got
            speed = (got.pods / got.seconds, reference.seconds / got.seconds)
            cpu = (got.cpu_seconds, got.cpu_seconds / reference.cpu_seconds)
            table.row(kind, name, *speed, *cpu, got.peak_mib, got.peak_mib / reference.peak_mib)
