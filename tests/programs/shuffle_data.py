"""Builds, serialises, searches and sorts records, ROUNDS times."""
import json
import re
import sys


def make_records(seed):
    return [{"id": i, "name": f"user{i * seed % 977}", "tags": [i % 7, i % 11]} for i in range(3000)]


def tally(text):
    counts = {}
    for name in re.findall(r"user\d+", text):
        counts[name] = counts.get(name, 0) + 1
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 250):
    text = json.dumps(make_records(seed))
    assert tally(text) and len(json.loads(text)) == 3000
