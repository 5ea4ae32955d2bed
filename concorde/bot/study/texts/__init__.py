"""What assessors read, in each language that they can choose."""

import tomllib
from pathlib import Path

TEXTS: dict[str, dict[str, str]] = {
    path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.toml"))
}
