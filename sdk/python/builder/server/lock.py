"""The exact wheels that a server from PyPI is built from."""

import re
from datetime import datetime, timedelta
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import extensions
import wheels
from job import BuildError, Job, progress
from programs import ProgramError
from wheels import Resolution

VERSION = 1
# pydantic is as new as its core, and so needs new versions of these.
TIED_TO_PYDANTIC = ["annotated-types", "typing-extensions", "typing-inspection"]
# A server's own dependencies are often published minutes after it.
GRACE = timedelta(days=1)
FIRST_CALENDAR_VERSION = 1900
TOO_NEW = re.compile(r"`([\w-]+)` was filtered by `exclude-newer`")
PIN = re.compile(r"[a-z0-9][a-z0-9-]*==[\w.!+]+( --hash=sha256:[0-9a-f]{64})+", re.ASCII)


def resolve(job: Job) -> dict[str, Any]:
    package = job.fields["package"]
    name, wanted = wheels.name_in(package["name"]), package["wanted"]
    resolver = _Resolver(job.work, package["name"] + (wanted or ""))
    try:
        resolution = resolver.today()
    except ProgramError as error:
        remedy = "check its name and version. It and its dependencies must have wheels for Python 3.14"
        raise BuildError(f"uv cannot resolve {package['name']}; {remedy}\n{error.said}") from None
    if name not in resolution:
        raise BuildError(f"{package['name']} is not for Python 3.14")
    resolution = resolver.as_released(name, resolution) or resolution
    return {"version": VERSION, "packages": {name: _locked(each) for name, each in sorted(resolution.items())}}


class _Resolver:
    def __init__(self, scratch: Path, requirement: str) -> None:
        self._scratch, self._requirement = scratch, requirement
        pins = extensions.PINS + [pin for each in extensions.EXTENSIONS for pin in each.tied]
        self._pinned = list(map(wheels.name_in, pins))
        # They win over the server's own bounds, since no other version could load.
        self._options: list[str | Path] = [*wheels.WHEELS_ONLY, "--overrides", wheels.listed(scratch, "pins", pins)]

    def _resolve(self, requirement: str, *options: str) -> Resolution:
        wanted = wheels.listed(self._scratch, "wanted", [requirement])
        return wheels.resolve(wanted, [*self._options, *options], self._scratch)

    def today(self) -> Resolution:
        return self._resolve(self._requirement)

    def as_released(self, name: str, today: Resolution) -> Resolution | None:
        """The packages of its release date, if one that it names has had a new major version since."""
        uploads: list[datetime] = [wheel["upload-time"] for wheel in today[name]["wheels"] if "upload-time" in wheel]
        if not uploads:
            return None
        # Native packages of that day may have no wheel for this Python.
        native = [other for other, package in today.items() if not any(map(_is_pure, package["wheels"]))]
        exempt = {*self._pinned, *TIED_TO_PYDANTIC, *native}
        exact = f"{re.split(r'[=<>~!]', self._requirement)[0]}=={today[name]['version']}"
        if not (then := self._as_of(exact, max(uploads) + GRACE, exempt)):
            return None
        named = self._named_by(name, today[name]["version"])
        moved = [
            other for other in sorted(named & then.keys() & today.keys()) if _major(then[other]) < _major(today[other])
        ]
        if not moved:
            return None
        progress(f"It gets the packages of {max(uploads):%Y-%m-%d}, its release date, since {moved[0]} has moved on")
        return then

    def _as_of(self, requirement: str, date: datetime, exempt: set[str]) -> Resolution | None:
        """A package that had no wheel by then is exempt too."""
        options = [f"--exclude-newer-package={name}=false" for name in sorted(exempt)]
        try:
            return self._resolve(requirement, f"--exclude-newer={date.isoformat()}", *options)
        except ProgramError as error:
            more = set(TOO_NEW.findall(error.said)) - exempt
            return self._as_of(requirement, date, exempt | more) if more else None

    def _named_by(self, name: str, version: str) -> set[str]:
        target = self._scratch / "own"
        wheels.install(
            wheels.listed(self._scratch, "own", [f"{name}=={version}"]), ["--no-deps"], target, self._scratch
        )
        return {wheels.name_in(line) for each in distributions(path=[str(target)]) for line in each.requires or []}


def _is_pure(wheel: dict[str, Any]) -> bool:
    return str(wheel.get("name") or wheel.get("url") or wheel.get("path")).endswith("-none-any.whl")


def _major(package: dict[str, Any]) -> int:
    number = int(re.split(r"\D", package["version"])[0])
    return 0 if number >= FIRST_CALENDAR_VERSION else number


def _locked(package: dict[str, Any]) -> dict[str, Any]:
    hashes = sorted(wheel["hashes"]["sha256"] for wheel in package["wheels"] if "sha256" in wheel.get("hashes", {}))
    if not hashes:
        raise BuildError(f"the package index gives no sha256 for {package['name']}, so it cannot be locked")
    return {"version": package["version"], "sha256": hashes}


def install(lock: Any, target: Path, scratch: Path) -> None:
    """A lock arrives with a clone, so nothing of it reaches uv but names, versions and hashes."""
    try:
        pins = [
            f"{name}=={package['version']}{''.join(f' --hash=sha256:{each}' for each in package['sha256'])}"
            for name, package in lock["packages"].items()
        ]
        is_sound = lock["version"] == VERSION and all(map(PIN.fullmatch, pins))
    except (AttributeError, KeyError, TypeError):
        is_sound = False
    if not is_sound:
        raise BuildError("its lock is not one that this toolcell writes; make a new one with `toolcell update`")
    wheels.install(wheels.listed(scratch, "locked", pins), ["--no-deps", "--require-hashes"], target, scratch)
