"""The client API as a user gets it: stock gRPC stubs, generated from ledger.proto alone."""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def generate(root: Path, files: list[str], modules: list[str]) -> list[Any]:
    """Compiles these Protobuf files, and imports these of the resulting modules."""
    with tempfile.TemporaryDirectory() as out:
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{root}"]
        outputs = [f"--python_out={out}", f"--grpc_python_out={out}"]
        subprocess.run([*protoc, *outputs, *(str(root / file) for file in files)], check=True)
        sys.path.insert(0, out)
        try:
            return [importlib.import_module(module) for module in modules]
        finally:
            sys.path.remove(out)


pb, pb_grpc = generate(
    ROOT / "proto/bowhead/v1", ["ledger.proto"], ["ledger_pb2", "ledger_pb2_grpc"]
)
