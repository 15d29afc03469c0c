"""Proofs and fixes."""

from pathlib import Path

from benchmarks.bench import ROOT, Bench, Table
from objects import HOST, ZONE, Object, read_objects

CAPACITY_TYPE = "eks.amazonaws.com/capacityType"
ONE_OF_EACH = [f"count({CAPACITY_TYPE}=ON_DEMAND) == 1", f"count({CAPACITY_TYPE}=SPOT) == 1"]
ONE_PER_NODE, EVEN_ZONES = f"per({HOST}) <= 1", f"skew({ZONE}) <= 1"
ROLLOUT, LOSE_ZONE = "rollout", "zone loss"

# Story, workload file, claims and event.
STORY_CLAIMS = [
    ("spot-and-on-demand", "asked", ["scheduled"], None),
    ("spot-and-on-demand", "answered", ONE_OF_EACH, None),
    ("spot-and-on-demand", "answered", ONE_OF_EACH, ROLLOUT),
    ("one-per-node", "asked", [ONE_PER_NODE, EVEN_ZONES], None),
    ("one-per-node", "answered", [ONE_PER_NODE, EVEN_ZONES], None),
    ("one-per-node", "answered", [ONE_PER_NODE, EVEN_ZONES], ROLLOUT),
    ("one-per-node", "answered", ["scheduled"], LOSE_ZONE),
]
STORY_FIXES = [
    ("spot-and-on-demand", "asked", []),
    ("spot-and-on-demand", "asked", ONE_OF_EACH),
    ("preference-lost", "asked", []),
    ("one-per-node", "asked", [EVEN_ZONES]),
    ("pool-scaled", "asked", []),
    ("pool-scaled", "fragmented", []),
    ("tke", "asked", []),
]


def story_files(story: str, workload: str) -> tuple[Path, Path]:
    return ROOT / "examples" / story / "cluster.yaml", ROOT / "examples" / story / f"{workload}.yaml"


def target_in(workload: Path) -> str:
    last = read_objects(workload)[-1]
    return f"{last['kind']}/{last['metadata']['name']}"


def expecting(claims: list[str]) -> list[str]:
    return [word for claim in claims for word in ("--expect", claim)]


def event_flags(event: str | None, cluster: Path, target: str) -> list[str]:
    if event == LOSE_ZONE:
        zone = next(obj for obj in read_objects(cluster) if obj["kind"] == "Node")["metadata"]["labels"][ZONE]
        return ["--lose", f"{ZONE}={zone}"]
    return ["--rollout", target] if event == ROLLOUT else []


def one_per_node_in_even_zones(replicas: int) -> Object:
    selector = {"matchLabels": {"app": "proved"}}
    apart = [{"topologyKey": HOST, "labelSelector": selector}]
    spec = {
        "containers": [{"name": "main", "image": "example.com/app", "resources": {"requests": {"cpu": "500m"}}}],
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}},
        "topologySpreadConstraints": [
            {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector}
        ],
    }
    template = {"metadata": {"labels": selector["matchLabels"]}, "spec": spec}
    spec_of_deployment = {"replicas": replicas, "selector": selector, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "proved"}, "spec": spec_of_deployment}


def prove(bench: Bench) -> None:
    """`prove` on the examples, then on the occupied cluster with more and more replicas until it is `unknown`."""
    table = Table("Cluster", "Workload", "Event", "Claims", "Seconds", "Peak MiB")

    def decide(names: tuple[str, str], files: tuple[Path, Path], claims: list[str], event: str | None) -> bool:
        target = target_in(files[1])
        flags = [*expecting(claims), *event_flags(event, files[0], target), "--timeout", bench.args.timeout]
        run = bench.podfit("prove", target, "-f", files[0], "-f", files[1], *flags, "-o", "json", runs=1)
        results = {claim["expect"]: claim["result"] for claim in bench.answer()["claims"]}
        shown = "; ".join(f"`{claim}` {result}" for claim, result in results.items())
        table.row(*names, event or "none", shown, run.seconds, run.peak_mib)
        return "unknown" not in results.values()

    for story, workload, claims, event in STORY_CLAIMS:
        decide((story, workload), story_files(story, workload), claims, event)
    for event in (None, ROLLOUT):
        for replicas in (count for count in (10, 30, 100, 300, 1000, 3000) if count < bench.args.nodes * 0.9):
            files = bench.occupied, bench.manifest("proved", [one_per_node_in_even_zones(replicas)])
            names = f"{bench.args.nodes:,} nodes", f"{replicas:,} replicas"
            if not decide(names, files, [ONE_PER_NODE, EVEN_ZONES], event):
                break


def fix(bench: Bench) -> None:
    """`fix` on the examples, and on the large dump beyond the time that `simulate` takes to read it."""
    table = Table("Cluster", "Workload", "Claims", "Fixes", "Seconds")
    for story, workload, claims in STORY_FIXES:
        cluster, manifest = story_files(story, workload)
        target = [target_in(manifest)] if claims else []
        run = bench.podfit("fix", *target, "-f", cluster, "-f", manifest, *expecting(claims), "-o", "json")
        table.row(story, workload, len(claims), len(bench.answer()["fixes"]), run.seconds)
    runs = min(bench.args.runs, 3)
    reading = bench.podfit("simulate", "-f", bench.dump, runs=runs).seconds
    for name, target in (("one Pending pod", ["stuck-1"]), ("all 20 Pending pods", [])):
        run = bench.podfit("fix", *target, "-f", bench.dump, "-o", "json", runs=runs)
        table.row(f"{bench.args.nodes:,} nodes", name, 0, len(bench.answer()["fixes"]), run.seconds - reading)
