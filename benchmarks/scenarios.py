#!/usr/bin/python3
"""Measures how four validators on this machine recover, and bear faults, overload and quiet.

Run `./dev test` once for the programs, and then this on an otherwise idle machine. It prints one
JSON object for each result. The stores go under TMPDIR, which must be a real disk.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/e2e"))

from harness import BOWHEAD, FLOODER, MIB, Committee, Node, background, cpu_seconds

Results = Iterator[dict[str, object]]

OUTAGE_SECONDS = 10
# More than four validators on one small machine can commit.
SATURATING_RATE = 1_000_000


@contextmanager
def running(retain: str = "256MiB", down: Sequence[int] = ()) -> Iterator[Committee]:
    with tempfile.TemporaryDirectory() as folder, closing(Committee(Path(folder))) as committee:
        yield committee.start("--retain", retain, down=down)


@contextmanager
def load(nodes: Sequence[Node], rate: int, seconds: int = 600) -> Iterator[Callable[[], Any]]:
    """Runs `bowhead bench`, with its first second unmeasured. Gives a wait for its report."""
    targets = [word for node in nodes for word in ("--node", node.address)]
    times = ["--warm-up", "1s", "--duration", f"{seconds}s"]
    command = [BOWHEAD, "bench", "--json", "--rate", rate, *times, *targets]
    with background(*command, stdout=subprocess.PIPE) as process:
        yield lambda: json.loads(process.communicate()[0])


def bench(nodes: Sequence[Node], rate: int, seconds: int) -> Any:
    with load(nodes, rate, seconds) as report:
        return report()


def since(start: float) -> float:
    return round(time.monotonic() - start, 4)


def commit_seconds(node: Node) -> float:
    start = time.monotonic()
    node.submit(b"probe")
    return since(start)


def start_timed(node: Node, retain: str) -> tuple[float, float]:
    """Seconds until the node serves, and until a transaction given to it is committed."""
    logged = len(node.log())
    start = time.monotonic()
    node.start("--retain", retain)
    while "starts at commit" not in node.log()[logged:]:
        assert node.running, node.log()
        time.sleep(0.005)
    serving = since(start)
    # This makes the channel notice that its old connection is gone.
    node.status()
    node.submit(b"probe")
    return serving, since(start)


def restart() -> Results:
    """A validator is killed at 10k tx/s and started at once, with a small and a large store."""
    with running() as committee:
        node = committee[3]
        node.stop()
        node.start("--retain", "8GiB")
        node.wait_ready()
        for size, rate in [(100e6, 50_000), (4e9, SATURATING_RATE)]:
            with load(committee.nodes, rate):
                while node.status().store_bytes < size:
                    time.sleep(0.05)
            store_bytes = node.status().store_bytes
            times = []
            with load(committee.nodes[:3], 10_000):
                for _ in range(3):
                    time.sleep(1)
                    node.kill()
                    times.append(start_timed(node, "8GiB"))
            serving, committing = zip(*times, strict=True)
            yield {"store_bytes": store_bytes, "serves_s": serving, "commits_s": committing}


def outage() -> Results:
    """A validator is down for ten seconds, and catches up while the load goes on."""
    for rate in (10_000, 25_000):
        with running("8GiB") as committee, load(committee.nodes[:3], rate):
            node = committee[3]
            time.sleep(2)
            node.kill()
            time.sleep(OUTAGE_SECONDS)
            _, seconds = start_timed(node, "8GiB")
            status = node.status()
            yield {
                "rate": rate,
                "commits_s": seconds,
                "catch_up_tps": round(status.transactions / seconds),
                "skips_sent": status.skips_sent,
            }


def failure() -> Results:
    """One validator is killed or frozen, with 1k tx/s offered to the other three."""
    for fail in (Node.kill, Node.freeze):
        with running() as committee:
            others = committee.nodes[:3]
            healthy = bench(others, 1000, 5)
            with load(others, 1000, 3) as report:
                time.sleep(2)
                fail(committee[3])
                meanwhile = report()
            settled = bench(others, 1000, 5)
            yield {
                "fault": fail.__name__,
                "healthy_mean_ms": healthy["mean_ms"],
                "settled_mean_ms": settled["mean_ms"],
                "longest_wait_ms": max(meanwhile["max_ms"], settled["max_ms"]),
            }


def memory_mib(committee: Committee) -> int:
    return max(node.memory_peak_bytes() for node in committee.up()) // MIB


def saturate(committee: Committee, rate: int = SATURATING_RATE) -> dict[str, object]:
    tps = bench(committee.up(), rate, 5)["tps"]
    return {"rate": rate, "tps": tps, "memory_peak_mib": memory_mib(committee)}


def flood() -> Results:
    """The throughput of three validators while the fourth is down, and while it floods them."""
    with running(down=[3]) as committee:
        saturate(committee)
        for _ in range(2):
            yield {"member": "down", **saturate(committee)}
            with background(FLOODER, committee[3].config, stdout=subprocess.DEVNULL) as flooder:
                start = time.monotonic()
                result = saturate(committee)
                cores = round(cpu_seconds(flooder.pid) / since(start), 2)
                yield {"member": "floods", **result, "flooder_cores": cores}


def overload() -> Results:
    """Clients offer a little more than the committee can take, and then ten times as much."""
    with running() as committee:
        peak = bench(committee.nodes, SATURATING_RATE, 5)["tps"]
        for factor in (1.2, 10):
            yield saturate(committee, round(factor * peak))


def idle() -> Results:
    """The CPU of an idle validator, and the first commit after idling against later ones."""
    with running() as committee:
        commit_seconds(committee[0])
        start, before = time.monotonic(), [cpu_seconds(node.pid) for node in committee.nodes]
        time.sleep(10)
        used = max(cpu_seconds(node.pid) - before[node.id] for node in committee.nodes)
        percent = round(100 * used / since(start), 2)
        first, later = [], []
        for _ in range(9):
            time.sleep(1.3)
            first.append(commit_seconds(committee[0]))
            later += [commit_seconds(committee[0]) for _ in range(5)]
        yield {
            "cpu_percent": percent,
            "first_p50_ms": round(1000 * statistics.median(first), 1),
            "later_p50_ms": round(1000 * statistics.median(later), 1),
        }


def soak() -> Results:
    """Ten minutes at 25k tx/s with a budget of 1 GiB. The most memory and disk of any node."""
    with running("1GiB") as committee, load(committee.nodes, 25_000) as report:
        for minute in range(1, 11):
            disk = 0
            for _ in range(30):
                time.sleep(2)
                stores = [node.data for node in committee.nodes]
                sizes = subprocess.run(["du", "-sm", *stores], capture_output=True, check=False)
                disk = max(disk, *map(int, sizes.stdout.split()[::2]))
            yield {"minute": minute, "memory_peak_mib": memory_mib(committee), "disk_mib": disk}
        yield {key: value for key, value in report().items() if key in ("tps", "failed")}


def main() -> None:
    everything = (restart, outage, failure, flood, overload, idle, soak)
    scenarios = {each.__name__: each for each in everything}
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:9} {each.__doc__}" for name, each in scenarios.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("scenario", nargs="+", choices=scenarios)
    for name in parser.parse_args().scenario:
        for result in scenarios[name]():
            print(json.dumps({"scenario": name, **result}), flush=True)


if __name__ == "__main__":
    main()
