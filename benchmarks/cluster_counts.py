"""How often each method gives the wrong number of groups, on seeded mixtures.

Usage: python benchmarks/cluster_counts.py CACHE.json [FIRST_SEED [CASES]]

The peers take about 8 minutes, so their answers are kept in the cache. They get the mean of the two measurements,
which holds all that the two say about the groups. Seeds below 1,000 served for development.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from cluster_mixtures import mixture
from cluster_peers import consensus, mixture_bic, silhouette_and_gap

import genbits


def peers(seeds: range, cache: Path) -> pd.DataFrame:
    known = json.loads(cache.read_text()) if cache.exists() else {}
    for seed in seeds:
        if str(seed) not in known:
            case = mixture(seed)
            mean = (case.first + case.second) / 2
            known[str(seed)] = silhouette_and_gap(mean, seed) | consensus(mean, seed) | mixture_bic(mean, seed)
            cache.write_text(json.dumps(known))
    return pd.DataFrame([known[str(seed)] for seed in seeds])


def main(cache: str, first_seed: str = "1000", cases: str = "200") -> None:
    seeds = range(int(first_seed), int(first_seed) + int(cases))
    counts, mixtures = peers(seeds, Path(cache)), [mixture(seed) for seed in seeds]
    counts["genbits, both measurements"] = [genbits.cluster(case.first, case.second).clusters for case in mixtures]
    counts["genbits, their mean"] = [genbits.cluster((case.first + case.second) / 2).clusters for case in mixtures]
    truth = pd.Series([case.groups for case in mixtures])
    wrong = counts.ne(truth, axis=0)
    print(f"Wrong counts in {len(truth)} cases, {(truth == 1).sum()} of them single blobs")
    print(pd.DataFrame({"all": wrong.sum(), "blobs": wrong[truth == 1].sum(), "groups": wrong[truth > 1].sum()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
