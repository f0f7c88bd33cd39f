"""The client API as a user gets it: stock gRPC stubs, generated from ledger.proto alone."""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def _generate() -> tuple[Any, Any]:
    source = ROOT / "proto/bowhead/v1"
    with tempfile.TemporaryDirectory() as out:
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{source}"]
        outputs = [f"--python_out={out}", f"--grpc_python_out={out}"]
        subprocess.run([*protoc, *outputs, str(source / "ledger.proto")], check=True)
        sys.path.insert(0, out)
        try:
            return importlib.import_module("ledger_pb2"), importlib.import_module("ledger_pb2_grpc")
        finally:
            sys.path.remove(out)


pb, pb_grpc = _generate()
