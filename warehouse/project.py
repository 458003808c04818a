"""The packaged dbt project, and its parsed form, which takes longer to make than a small build."""

from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs
import xxhash
from filelock import FileLock

from proxygap.warehouse.files import replacing

# The checkout's root, or the installed package: both hold dbt_project.yml beside warehouse/.
PROJECT = Path(__file__).resolve().parents[1]
SQL_FILES = ("models/**/*.sql", "warehouse/macros/**/*.sql")
YAML_FILES = ("models/**/*.yml", "*.yml")
PARSERS = ("dbt-core", "dbt-common", "dbt-adapters", "dbt-duckdb")


def files_version(*patterns: str) -> str:
    """Changes with the name or content of any project file that matches."""
    digest = xxhash.xxh3_64()
    for path in sorted(path for pattern in patterns for path in PROJECT.glob(pattern)):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def cached_manifest(parse: Callable[[], Any]) -> Any:
    """dbt's own cache is per workspace. This one holds no user data, so all workspaces share it."""
    from dbt.contracts.graph.manifest import Manifest

    path = platformdirs.user_cache_path("proxygap") / xxhash.xxh3_64_hexdigest(bytes(PROJECT))
    key = " ".join([files_version(*SQL_FILES, *YAML_FILES), *map(version, PARSERS)]).encode()
    with suppress(OSError), path.open("rb") as file:
        if file.readline().rstrip() == key:
            manifest = Manifest.from_msgpack(file.read())
            manifest.build_flat_graph()
            return manifest
    manifest = parse()
    # A read-only home only costs time.
    with suppress(OSError), FileLock(f"{path}.lock"), replacing(path) as draft:
        draft.write_bytes(key + b"\n" + manifest.to_msgpack())
    return manifest
