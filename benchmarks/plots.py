#!/usr/bin/python3
"""Makes the plots of docs/performance.md, and prints their figures as JSON lines.

It needs build/bowhead and Debian's python3-matplotlib.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from matplotlib import pyplot

ROOT = Path(__file__).resolve().parents[1]
PHASES = ["healthy", "slow", "crashed", "recovered"]
# By committee size: the fixed leader counts, and the seconds in a phase. An adaptive count gains
# one leader in an interval, so it needs longer to settle than a fixed one.
FIXED_COUNTS = {10: list(range(1, 11)), 50: [1, 2, 5, 20, 35, 50]}
FIXED_SECONDS = {10: 60, 50: 16}
ADAPTIVE_SECONDS = {10: 120, 50: 180}
RATES = [1_000, 10_000, 50_000, 100_000, 150_000, 200_000, 250_000]
RUNS = 3


def bowhead(*arguments: object) -> Any:
    command = [str(word) for word in (ROOT / "build/bowhead", *arguments, "--json")]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def phases(validators: int, seconds: int) -> str:
    """A fifth of the validators are 200 ms slower in the second phase. In the third, f are down."""
    starts = [f'"{seconds * phase}s"' for phase in range(len(PHASES))]
    periods = "".join(
        f'[[period]]\nname = "{name}"\nfrom = {start}\n'
        for name, start in zip(PHASES, starts, strict=True)
    )
    return f"""{periods}
        [[fault]]
        kind = "slow"
        validators = {[(6 * i + 1) % validators for i in range(validators // 5)]}
        by = "200ms"
        from = {starts[1]}
        until = {starts[2]}
        [[fault]]
        kind = "crash"
        validators = {[3 * i for i in range((validators - 1) // 3)]}
        from = {starts[2]}
        until = {starts[3]}
        """


def phase_latencies(validators: int, leaders: int | str) -> list[float]:
    seconds = (ADAPTIVE_SECONDS if leaders == "adaptive" else FIXED_SECONDS)[validators]
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as file:
        file.write((ROOT / "scenarios/five-regions.toml").read_text() + phases(validators, seconds))
        file.flush()
        duration = f"{seconds * len(PHASES)}s"
        options = ["--validators", validators, "--leaders", leaders, "--duration", duration]
        periods = bowhead("sim", file.name, *options)["periods"]
    means = [round(period["mean_ms"]) for period in periods]
    counts = [period["leaders"] for period in periods]
    print(json.dumps({"n": validators, "leaders": leaders, "mean_ms": means, "counts": counts}))
    return means


def adaptive() -> Any:
    """Simulates adaptive and fixed leader counts through four phases on five regions."""
    figure, rows = pyplot.subplots(2, len(PHASES), figsize=(9, 4.6), sharey=True)
    for (validators, counts), row in zip(FIXED_COUNTS.items(), rows, strict=True):
        with ThreadPoolExecutor(2) as pool:
            settings: list[int | str] = ["adaptive", *counts]
            adapted, *fixed = pool.map(phase_latencies, [validators] * len(settings), settings)
        for phase, axes in enumerate(row):
            axes.plot(counts, [means[phase] for means in fixed], "o-", label="fixed count")
            axes.axhline(adapted[phase], color="tab:orange", label="adaptive")
            axes.set(title=f"{validators} validators, {PHASES[phase]}", xlabel="leaders")
        row[0].set(ylabel="mean ms, simulated", ylim=(0, 800))
    rows[0][0].legend()
    return figure


def load() -> Any:
    """Measures the latency of four real validators at rising rates. Run it on an idle machine."""
    points = []
    for rate in RATES:
        runs = [bowhead("bench", "--rate", rate, "--duration", "5s") for _ in range(RUNS)]
        keys = ("tps", "p50_ms", "p99_ms", "cpu_us_per_tx")
        points.append({key: statistics.median(run[key] for run in runs) for key in keys})
        print(json.dumps({"rate": rate, **points[-1]}), flush=True)
    figure, axes = pyplot.subplots(figsize=(6, 3.4))
    for name in ("p50", "p99"):
        latencies = [point[f"{name}_ms"] for point in points]
        axes.plot([point["tps"] / 1000 for point in points], latencies, "o-", label=name)
    axes.set(xlabel="thousands of 512 B transactions a second", ylabel="ms", ylim=(0, None))
    axes.legend()
    return figure


def main() -> None:
    plots = {each.__name__: each for each in (adaptive, load)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", choices=plots)
    name = parser.parse_args().plot
    pyplot.rcParams.update({"font.size": 8, "lines.markersize": 3, "svg.fonttype": "none"})
    figure = plots[name]()
    figure.tight_layout()
    figure.savefig(ROOT / f"docs/{name}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
