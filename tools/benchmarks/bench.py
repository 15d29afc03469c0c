"""What the sections share: generated clusters, timed runs, one API server and tables."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import large
from controlplane import ControlPlane
from objects import Object, read_objects
from throughput import load_cluster

ROOT = Path(__file__).resolve().parents[2]
FINDING, UNDECIDED = 1, 3


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: float


class Table:
    """Prints each row as soon as it is measured."""

    def __init__(self, *header: str) -> None:
        self.row(*header)
        self.row(*["---"] * len(header))

    def row(self, *cells: object) -> None:
        print("|", " | ".join(map(self.spell, cells)), "|", flush=True)

    @staticmethod
    def spell(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"
        return f"{cell:,}" if isinstance(cell, int) else str(cell)


class Bench:
    def __init__(self, args: argparse.Namespace, cleanup: ExitStack) -> None:
        self.args = args
        self.cleanup = cleanup
        self.data: Path = args.data
        self.data.mkdir(parents=True, exist_ok=True)
        self.output = self.data / "last-output"

    def file(self, name: str, objects: Callable[[], Iterator[Object]]) -> Path:
        """A generated file, which later runs reuse."""
        path = self.data / name
        if not path.exists():
            partial = path.with_suffix(".partial")
            (large.write_yaml if path.suffix == ".yaml" else large.write_json)(partial, objects())
            partial.rename(path)
        return path

    def cluster(self, nodes: int, pods: int, suffix: str = "json") -> Path:
        return self.file(f"cluster-{nodes}-{pods}.{suffix}", lambda: large.cluster(nodes, pods))

    def batch(self, kind: str, size: int) -> Path:
        return self.file(f"{kind}-{size}.json", lambda: large.batch(kind, size))

    def manifest(self, name: str, objects: list[Object]) -> Path:
        path = self.data / f"{name}.json"
        large.write_json(path, iter(objects))
        return path

    @property
    def dump(self) -> Path:
        return self.cluster(self.args.nodes, self.args.dump_pods)

    @property
    def occupied(self) -> Path:
        return self.cluster(self.args.nodes, self.args.pods)

    @cached_property
    def server(self) -> ControlPlane:
        """An API server that holds the nodes and running pods of `occupied`."""
        cluster = self.cleanup.enter_context(ControlPlane(self.args.bin))
        load_cluster(cluster, read_objects(self.occupied))
        return cluster

    def run(self, *command: object, answers: tuple[int, ...] = (0,)) -> Run:
        timer = [sys.executable, "-S", Path(__file__).with_name("timed.py"), self.output, *command]
        status, seconds, cpu_seconds, peak_kib = subprocess.check_output(list(map(str, timer)), text=True).split()
        if int(status) not in answers:
            sys.exit(f"exit status {status}: {' '.join(map(str, command))}")
        return Run(float(seconds), float(cpu_seconds), int(peak_kib) / 1024)

    def podfit(self, *args: object, runs: int | None = None) -> Run:
        """The fastest of several runs."""
        answers = (0, FINDING, UNDECIDED)
        tries = [self.run(self.args.podfit, *args, answers=answers) for _ in range(runs or self.args.runs)]
        return min(tries, key=lambda run: run.seconds)

    def answer(self) -> Object:
        """The JSON that the last run printed."""
        return dict(json.loads(self.output.read_text()))

    def placing(self, cluster: Path, batch: Path) -> tuple[float, int]:
        """The seconds that a batch adds to `simulate`, and how many pods got a node."""
        command = ("simulate", "-o", "json", "-f", cluster)
        # In turns, so that a busy spell of the machine falls on both.
        pairs = [
            (self.podfit(*command, runs=1).seconds, self.podfit(*command, "-f", batch, runs=1).seconds)
            for _ in range(self.args.runs * 2)
        ]
        without, with_batch = map(min, zip(*pairs, strict=True))
        return with_batch - without, sum(bool(pod["node"]) for pod in self.answer()["pods"])
