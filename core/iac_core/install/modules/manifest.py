"""`modules.json`, in which OpenTofu and Terraform also record what `init` installed."""

from pathlib import Path

import msgspec
from msgspec import Struct

from iac_core.disk import write_file


class Record(Struct, frozen=True, rename="pascal", omit_defaults=True, kw_only=True):
    key: str
    """The key is the names of the calls that lead to the module, joined with dots."""
    source: str
    version: str = ""
    dir: str


class _Manifest(Struct, rename="pascal"):
    modules: list[Record] | None = None


def manifest_path(data_dir: Path) -> Path:
    return data_dir / "modules" / "modules.json"


def read_manifest(data_dir: Path) -> dict[str, Record]:
    """Reads the records. A damaged manifest has none, so that the next `init` mends it."""
    try:
        manifest = msgspec.json.decode(manifest_path(data_dir).read_bytes(), type=_Manifest)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return {}
    return {record.key: record for record in manifest.modules or () if record.key}


def write_manifest(data_dir: Path, records: dict[str, Record]) -> None:
    ordered = [Record(key="", source="", dir="."), *(records[key] for key in sorted(records))]
    write_file(manifest_path(data_dir), msgspec.json.encode(_Manifest(ordered)), durable=False)
