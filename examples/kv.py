"""A key-value store that is replicated by applying a Bowhead ledger to a SQLite file."""

import argparse
import os
import sqlite3
import sys
import time
from pathlib import Path

import grpc
import ledger_pb2 as pb
from ledger_pb2_grpc import LedgerStub

# Commits that change nothing are saved and acknowledged only this often.
IDLE_COMMITS_MAX = 100


def connect(address: str, tls: Path | None) -> LedgerStub:
    options = [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 1000)]
    if tls is None:
        return LedgerStub(grpc.insecure_channel(address, options))
    files = [(tls / name).read_bytes() for name in ("ca.crt", "tls.key", "tls.crt")]
    return LedgerStub(grpc.secure_channel(address, grpc.ssl_channel_credentials(*files), options))


def open_replica(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.executescript("""
        PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS pairs (key BLOB PRIMARY KEY, value BLOB);
        CREATE TABLE IF NOT EXISTS applied AS SELECT 0 AS commit_index;
    """)
    return db


def lookup(db: sqlite3.Connection, key: bytes) -> bytes | None:
    row = db.execute("SELECT value FROM pairs WHERE key = ?", [key]).fetchone()
    return bytes(row[0]) if row else None


def apply(db: sqlite3.Connection, transaction: bytes) -> None:
    """Anyone may submit anything, so every replica ignores what is not an operation."""
    match transaction.split(b" ", 3):
        case [b"kv", b"set", key, value]:
            db.execute("REPLACE INTO pairs VALUES (?, ?)", [key, value])
        case [b"kv", b"append", key, value]:
            db.execute("REPLACE INTO pairs VALUES (?, ?)", [key, (lookup(db, key) or b"") + value])
        case [b"kv", b"delete", key]:
            db.execute("DELETE FROM pairs WHERE key = ?", [key])


def follow(ledger: LedgerStub, db: sqlite3.Connection, name: str) -> None:
    """Applies each commit exactly once, whenever this process or its node may crash."""
    while True:
        (saved,) = db.execute("SELECT commit_index FROM applied").fetchone()
        try:
            for piece in ledger.Subscribe(pb.SubscribeRequest(from_index=saved + 1, consumer=name)):
                for transaction in piece.transactions:
                    apply(db, transaction)
                if piece.last and (db.in_transaction or piece.index >= saved + IDLE_COMMITS_MAX):
                    # The pairs and the index become durable together, and only then may the
                    # node prune.
                    saved = piece.index
                    db.execute("UPDATE applied SET commit_index = ?", [saved])
                    db.commit()
                    ledger.Acknowledge(pb.AcknowledgeRequest(consumer=name, index=saved))
        except grpc.RpcError as error:
            if error.code() in (grpc.StatusCode.OUT_OF_RANGE, grpc.StatusCode.INVALID_ARGUMENT):
                raise
            print(f"retrying after commit {saved}: {error.details()}", file=sys.stderr)
        db.rollback()
        time.sleep(0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--node", default="127.0.0.1:7601", help="a validator's client address")
    parser.add_argument("--tls", type=Path, help="directory with ca.crt, tls.crt and tls.key")
    parser.add_argument("--db", type=Path, default=Path("kv.db"), help="this replica's file")
    parser.add_argument("--name", help="this replica's name at the node (default: the file's)")
    parser.add_argument("words", nargs="+", help="follow, get K, set K V, append K V or delete K")
    args = parser.parse_args()

    match words := [os.fsencode(word) for word in args.words]:
        case [b"follow"]:
            follow(connect(args.node, args.tls), open_replica(args.db), args.name or args.db.name)
        case [b"get", key]:
            if (value := lookup(open_replica(args.db), key)) is None:
                sys.exit("no such key")
            sys.stdout.buffer.write(value + b"\n")
        case [b"set" | b"append", key, _] | [b"delete", key] if b" " not in key:
            # Not retried: after most errors the outcome is unknown, and a retry could apply twice.
            request = pb.SubmitRequest(transactions=[b" ".join([b"kv", *words])])
            receipt = connect(args.node, args.tls).Submit(request, timeout=30)
            print(f"committed at {receipt.commit_index}:{receipt.first_position}")
        case _:
            parser.error("give one of the operations in --help, with no space in the key")


if __name__ == "__main__":
    try:
        main()
    except grpc.RpcError as failure:
        sys.exit(f"{failure.code().name}: {failure.details()}")
    except KeyboardInterrupt:
        pass
