"""The model folder: a manifest with the format version, each part's settings, and a checksum for every file."""

import gzip
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

import torch

from concorde.normalizer import ConcordeError, check_language
from concorde.pipeline.settings import read_settings
from concorde.pipeline.weights import unpack_weights

FORMAT = 2
MANIFEST = "model.json"
WEIGHTS, FORMAT_1_WEIGHTS = "weights.safetensors.gz", "weights.safetensors"
SHIPPED = Path(__file__).parent / "models"
LANGUAGE_CODE = re.compile("[a-z]{2,3}")

T = TypeVar("T")


@dataclass
class ModelFolder:
    """A folder of parts (`agreement`, `generator`, ...), each a subfolder of files with settings in the manifest."""

    path: Path
    lang: str
    parts: dict[str, dict[str, Any]]

    @classmethod
    def open(cls, model: str | Path | None = None, lang: str = "ru") -> Self:
        """A trained folder, which knows its own language, or else the shipped model of `lang`."""
        if model is None:
            check_language(lang)
        path = SHIPPED / lang if model is None else Path(model)
        if not (path / MANIFEST).is_file():
            raise ConcordeError(f"{path} is not a model folder (no {MANIFEST}); give the --out of `concorde train`.")
        try:
            manifest = json.loads((path / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise ConcordeError(
                    f"{path} has model format {manifest['format']}, and this Concorde reads up to {FORMAT}; "
                    "upgrade concorde-chat."
                )
            parts = {
                name: {"settings": dict(part["settings"]), "files": dict(part["files"])}
                for name, part in manifest["parts"].items()
            }
            if not LANGUAGE_CODE.fullmatch(manifest["language"]):
                raise ValueError
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise _damaged(path / MANIFEST, "is not a valid manifest") from error
        return cls(path, manifest["language"], parts)

    @classmethod
    def create(cls, path: Path, lang: str) -> Self:
        """A folder to train into: a new one, or an earlier run's."""
        if (path / MANIFEST).exists():
            folder = cls.open(path)
            if folder.lang != lang:
                raise ConcordeError(f"{path} holds a model for {folder.lang!r}, not {lang!r}; choose another --out.")
            return folder
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise ConcordeError(f"{path} already holds something that is not a model; choose a new or empty --out.")
        folder = cls(path, lang, {})
        folder._write_manifest()
        return folder

    @property
    def version(self) -> str:
        """A short name that changes whenever a file or a setting does."""
        return f"{self.lang}-{_checksum(json.dumps(self.parts, sort_keys=True).encode())[:12]}"

    def settings(self, part: str, kind: type[T]) -> T:
        """A part's settings."""
        return read_settings(kind, self._part(part)["settings"], f"{part} in {self.path / MANIFEST}")

    def settings_or_defaults(self, part: str, kind: type[T]) -> T:
        """The settings of a part that a folder needn't have."""
        return self.settings(part, kind) if part in self.parts else kind()

    def architecture(self, part: str, default: str) -> str:
        """The `--arch` that a part was trained with."""
        return str(self._part(part)["settings"].get("arch", default))

    def read(self, part: str, name: str) -> bytes:
        """A file's bytes, checked against the manifest."""
        expected, path = self._part(part)["files"].get(name), self.path / part / name
        if (draft := _draft(path, str(expected))).is_file():
            path = draft
        if not path.is_file():
            raise _damaged(path, "is missing")
        content = path.read_bytes()
        if _checksum(content) != expected:
            raise _damaged(path, "doesn't match its checksum")
        return content

    def load_weights(self, part: str, network: torch.nn.Module) -> None:
        """Fill a network with a part's weights."""
        gzipped = FORMAT_1_WEIGHTS not in self._part(part)["files"]
        weights = unpack_weights(self.read(part, WEIGHTS if gzipped else FORMAT_1_WEIGHTS), gzipped=gzipped)
        try:
            network.load_state_dict(weights, assign=True)
        except RuntimeError as error:
            raise _damaged(self.path / MANIFEST, f"has {part} settings that don't fit the weights") from error

    def write(self, part: str, settings: Any, files: Mapping[str, bytes]) -> None:
        """Add or replace a part. `settings` is a dataclass or a plain table.

        The files wait as drafts until the manifest names them, so a kill leaves either the old part or the new one.
        """
        checksums = {name: _checksum(content) for name, content in files.items()}
        for name, content in files.items():
            write_atomically(_draft(self.path / part / name, checksums[name]), content)
        dropped = self.parts.get(part, {}).get("files", {}).keys() - checksums.keys()
        self.parts[part] = {
            "settings": settings if isinstance(settings, dict) else asdict(settings),
            "files": checksums,
        }
        self._write_manifest()
        for name, checksum in checksums.items():
            _draft(self.path / part / name, checksum).replace(self.path / part / name)
        for stale in (self.path / part).glob("*"):
            if stale.match("*.draft*") or stale.name in dropped:
                stale.unlink()

    def copy_part(self, part: str, source: "ModelFolder") -> None:
        """Take a part from another folder."""
        entry = source._part(part)
        self.write(part, entry["settings"], {name: source.read(part, name) for name in entry["files"]})

    def _part(self, part: str) -> dict[str, Any]:
        if part not in self.parts:
            command = part if part in ("agreement", "reinflection") else "chatbot"
            if self.path.parent == SHIPPED:
                raise ConcordeError(
                    f"No {command} model ships for {self.lang!r}; run `concorde train {command}`, then give --model."
                )
            raise ConcordeError(f"{self.path} has no {part} part; run `concorde train {command}` with it as --out.")
        return self.parts[part]

    def _write_manifest(self) -> None:
        manifest = {"format": FORMAT, "language": self.lang, "parts": self.parts}
        write_atomically(self.path / MANIFEST, json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n")


def pack_json(value: Any) -> bytes:
    """Gzipped JSON; the same value always gives the same bytes."""
    return gzip.compress(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(), mtime=0)


def unpack_json(content: bytes) -> Any:
    """The inverse of `pack_json`."""
    return json.loads(gzip.decompress(content), parse_float=cache(float))  # rounded weights repeat


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a kill leaves either the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".part")
    draft.write_bytes(content)
    draft.replace(path)


def _draft(path: Path, checksum: str) -> Path:
    return path.with_name(f"{path.name}.{_checksum(checksum.encode())[:8]}.draft")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _damaged(path: Path, fault: str) -> ConcordeError:
    return ConcordeError(f"The model is damaged: {path} {fault}; copy or install it again, or retrain.")
