"""Committees of real `bowhead run` processes on loopback, with load and checks for them."""

import os
import random
import signal
import socket
import subprocess
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import grpc
from ledger_api import ROOT, pb, pb_grpc

BOWHEAD = Path(os.environ.get("BOWHEAD", ROOT / "build/bowhead")).resolve()
FLOODER = BOWHEAD.with_name("bowhead_flooder")
# Only a failing test waits this long, so it can be generous to a loaded machine.
PATIENCE_SECONDS = 90.0
KIB = 1024
MIB = 1024 * KIB
# A command behind this dies with the thread that started it.
TETHER = ["setpriv", "--pdeathsig", "KILL"]

T = TypeVar("T")


def bowhead(*args: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
    """Runs a command to its end."""
    command = [str(BOWHEAD), *map(str, args)]
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False
    )


@contextmanager
def background(*command: object, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a command until the end of a `with` block."""
    with subprocess.Popen([*TETHER, *map(str, command)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition: Callable[[], T | None], what: str) -> T:
    """Returns the condition's first true value. A node that does not answer yet counts as false."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            if value := condition():
                return value
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}").glob("task/*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def reserve_ports() -> tuple[int, socket.socket]:
    """Returns the first of 200 free ports, and a socket that keeps other test runs off them."""
    for base in random.sample(range(20000, 32600, 200), 63):
        guard = socket.socket()
        try:
            guard.bind(("127.0.0.1", base + 199))
            for port in range(base, base + 199):
                socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            guard.close()
        else:
            return base, guard
    raise AssertionError("no range of ports is free")


@dataclass
class Commit:
    index: int
    digest: bytes
    timestamp_ms: int
    transactions: list[bytes] = field(default_factory=list, repr=False)


@dataclass
class Receipt:
    index: int
    position: int
    transactions: Sequence[bytes] = field(repr=False)


class Node:
    """One validator. Its log goes on across restarts."""

    def __init__(self, directory: Path, validator: int, port: int) -> None:
        self.id = validator
        self.directory = directory
        self.config = directory / "node.toml"
        self.data = directory / "data"
        self.port = port
        self.address = f"127.0.0.1:{port + 1}"
        self.http = f"127.0.0.1:{port + 2}"
        self.process: subprocess.Popen[bytes] | None = None
        self._log = directory / "test.log"
        self._log.touch()
        options = {
            "grpc.enable_http_proxy": 0,
            "grpc.use_local_subchannel_pool": 1,
            "grpc.initial_reconnect_backoff_ms": 100,
            "grpc.max_reconnect_backoff_ms": 100,
        }
        self.channel = grpc.insecure_channel(self.address, options=list(options.items()))
        self.stub = pb_grpc.LedgerStub(self.channel)

    def start(self, *args: object, prefix: Sequence[str] = ()) -> None:
        """Does not wait. The process dies with the calling thread; `prefix` is a wrapper."""
        assert not self.running, f"node {self.id} is running already"
        command = [*TETHER, *prefix, BOWHEAD, "run", "--config"]
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                [*map(str, [*command, self.config, *args])], stdout=log, stderr=log
            )

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    @property
    def pid(self) -> int:
        assert self.process
        return self.process.pid

    def send(self, number: signal.Signals) -> None:
        assert self.process and self.running, f"node {self.id} has exited"
        self.process.send_signal(number)

    def wait_exit(self) -> int:
        assert self.process
        status = self.process.wait(PATIENCE_SECONDS)
        self.process = None
        return status

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.wait_exit()

    def stop(self) -> None:
        self.send(signal.SIGTERM)
        assert self.wait_exit() == 0

    def freeze(self) -> None:
        self.send(signal.SIGSTOP)

    def thaw(self) -> None:
        self.send(signal.SIGCONT)

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def status(self) -> Any:
        def ask() -> Any:
            assert self.running, f"node {self.id} has exited"
            # A channel reconnects promptly only while a call waits on it.
            return self.stub.GetStatus(pb.GetStatusRequest(), timeout=1, wait_for_ready=True)

        return wait_until(ask, f"node {self.id} answers")

    def wait_for(self, condition: Callable[[Any], object], what: str) -> Any:
        """Returns the first status that meets the condition."""

        def met() -> Any:
            return status if condition(status := self.status()) else None

        return wait_until(met, f"node {self.id} {what}")

    def wait_logged(self, text: str) -> None:
        wait_until(lambda: text in self.log(), f"node {self.id} logs {text!r}")

    def wait_ready(self) -> Any:
        return self.wait_for(lambda status: status.ready, "is ready")

    def wait_rounds(self, count: int) -> Any:
        """Waits until the node has built this many more rounds."""
        goal = self.status().round + count
        return self.wait_for(lambda status: status.round >= goal, f"builds round {goal}")

    def submit(self, *transactions: bytes) -> Receipt:
        request = pb.SubmitRequest(transactions=transactions)
        reply = self.stub.Submit(request, timeout=PATIENCE_SECONDS, wait_for_ready=True)
        return Receipt(reply.commit_index, reply.first_position, transactions)

    def subscribe(
        self, from_index: int = 0, consumer: str = "", seconds: float | None = PATIENCE_SECONDS
    ) -> Generator[Commit, None, None]:
        """Yields whole commits, and checks that neither they nor their pieces leave a gap."""
        request = pb.SubscribeRequest(from_index=from_index, consumer=consumer)
        call = self.stub.Subscribe(request, timeout=seconds, wait_for_ready=True)
        transactions: list[bytes] = []
        try:
            for piece in call:
                assert piece.index == (from_index or piece.index)
                assert piece.first_position == len(transactions)
                transactions += piece.transactions
                from_index = piece.index + piece.last
                if piece.last:
                    yield Commit(piece.index, piece.digest, piece.timestamp_ms, transactions)
                    transactions = []
        finally:
            call.cancel()

    def acknowledge(self, consumer: str, index: int) -> None:
        request = pb.AcknowledgeRequest(consumer=consumer, index=index)
        self.stub.Acknowledge(request, timeout=PATIENCE_SECONDS, wait_for_ready=True)

    def ledger(self, last: int) -> dict[int, Commit]:
        """The commits held, up to and including `last`."""
        while True:
            commits = {}
            try:
                for commit in self.subscribe():
                    commits[commit.index] = commit
                    if commit.index >= last:
                        return commits
                raise AssertionError(f"node {self.id} ended a subscription")
            except grpc.RpcError as error:
                # Pruning overtook the reader.
                if error.code() != grpc.StatusCode.OUT_OF_RANGE:
                    raise

    def memory_peak_bytes(self) -> int:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return 1024 * next(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))


class Load:
    """While in a `with` block, keeps one request of unique transactions in flight at each node."""

    def __init__(self, nodes: Iterable[Node], size: int = 64, count: int = 2) -> None:
        self.receipts: list[Receipt] = []
        self._nodes = list(nodes)
        self._size = size
        self._count = count
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> "Load":
        self._stop.clear()
        self._threads = [threading.Thread(target=self._run, args=[node]) for node in self._nodes]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def wait_receipts(self, count: int) -> None:
        """Waits for this many more receipts."""
        goal = len(self.receipts) + count
        wait_until(lambda: len(self.receipts) >= goal, f"{count} more receipts come")

    def _run(self, node: Node) -> None:
        while not self._stop.is_set():
            batch = [uuid.uuid4().bytes.ljust(self._size, b".") for _ in range(self._count)]
            try:
                reply = node.stub.Submit(pb.SubmitRequest(transactions=batch), timeout=3)
                self.receipts.append(Receipt(reply.commit_index, reply.first_position, batch))
            except grpc.RpcError:
                # The outcome is unknown. The check still demands that it took effect at most once.
                self._stop.wait(0.05)


class Committee:
    """Made by `bowhead genesis` with the given options. No node is started yet."""

    def __init__(self, directory: Path, *options: object, validators: int = 4) -> None:
        self.directory = directory
        base, self._guard = reserve_ports()
        made = bowhead(
            "genesis", "--dir", directory, "--base-port", base, "--validators", validators, *options
        )
        assert made.returncode == 0, made.stderr
        self.nodes = [Node(directory / f"node-{i}", i, base + 10 * i) for i in range(validators)]

    def __getitem__(self, validator: int) -> Node:
        return self.nodes[validator]

    def start(self, *args: object, down: Iterable[int] = ()) -> "Committee":
        """Starts all but `down` with these arguments to `run`, and waits until they are ready."""
        nodes = [node for node in self.nodes if node.id not in set(down)]
        for node in nodes:
            node.start(*args)
        for node in nodes:
            node.wait_ready()
        return self

    def up(self) -> list[Node]:
        """The nodes that the test has started and not ended, even if one has died by itself."""
        return [node for node in self.nodes if node.process]

    def kill_all(self) -> None:
        nodes = self.up()
        for node in nodes:
            node.send(signal.SIGKILL)
        for node in nodes:
            node.wait_exit()

    def check(self, receipts: Iterable[Receipt] = (), pruned: bool = False) -> None:
        """Checks the nodes that are up, once the load has stopped.

        Each commits one more transaction. Their ledgers must then agree, hold no transaction twice
        and keep every receipt, and none may know of an equivocator. Unless `pruned`, each must
        hold the whole ledger.
        """
        nodes = self.up()
        for node in nodes:
            node.wait_ready()
        closing = [node.submit(uuid.uuid4().bytes) for node in nodes]
        last = max(receipt.index for receipt in closing)
        agreed: dict[int, Commit] = {}
        for node in nodes:
            ledger = node.ledger(last)
            assert pruned or 1 in ledger, f"node {node.id} starts at commit {min(ledger)}"
            assert last in ledger, f"node {node.id} starts at commit {min(ledger)}"
            for index, commit in ledger.items():
                assert agreed.setdefault(index, commit) == commit, f"node {node.id} differs"
            assert not node.status().equivocators, f"node {node.id} knows of an equivocator"

        counts = Counter(each for commit in agreed.values() for each in commit.transactions)
        assert max(counts.values()) == 1, f"delivered twice: {counts.most_common(1)[0][0][:16]!r}"
        first = min(agreed)
        for receipt in [*receipts, *closing]:
            if receipt.index >= first:
                held = agreed[receipt.index].transactions[receipt.position :]
                kept = held[: len(receipt.transactions)] == list(receipt.transactions)
                assert kept, f"{receipt} does not hold"

    def close(self) -> None:
        for node in self.nodes:
            if node.running:
                node.kill()
            node.channel.close()
        self._guard.close()
