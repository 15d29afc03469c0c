#!/usr/bin/env python3
"""Writes random clusters with probe pods, as input for record.py.

    generate.py --out DIR [--minor 34] [--themes a,b] SEED...

The same seed, theme and version always give the same cluster.
"""

import argparse
import json
from pathlib import Path

from generator.cluster import Cluster
from generator.draft import SINCE, THEMES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--minor", type=int, default=34, help="use only fields that Kubernetes 1.MINOR has")
    parser.add_argument("--themes", default=",".join(THEMES))
    parser.add_argument("seeds", nargs="+", type=int)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for theme in args.themes.split(","):
        for seed in args.seeds if args.minor >= SINCE.get(theme, 0) else []:
            items = Cluster(theme, seed, args.minor).build()
            (args.out / f"{theme}-{seed}.json").write_text(
                json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
            )


if __name__ == "__main__":
    main()
