"""A sweep's file: the rows of a table, each a variant of a config with some keys and seeds."""

import itertools
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pydantic

from amrjax.config import PRESETS, resolve, split_variant
from amrjax.errors import AmrjaxError, InputError
from amrjax.settings import Settings
from amrjax.storage.config_file import flatten

SWEEPS = PRESETS / "sweeps"


class Job(NamedTuple):
    """`name` is its folder's. It says what the run is, so that sweeps can share their runs."""

    name: str
    row: str
    settings: Settings


class Row(pydantic.BaseModel, extra="forbid"):
    name: str
    variant: str = ""
    keys: dict[str, Any] = {}
    seeds: list[int] = pydantic.Field([0], min_length=1)


class Experiment(pydantic.BaseModel, extra="forbid"):
    title: str
    config: str
    split: Literal["dev", "test"] = "test"
    rows: list[Row] = pydantic.Field(min_length=1)

    def jobs(self, config: str | None, flags: Sequence[str]) -> list[Job]:
        """A row's own keys win over the flags, since they are what it is about."""
        jobs, config = [], config or self.config
        if split_variant(config)[1] and any(row.variant for row in self.rows):
            raise AmrjaxError(f"{config} names a variant, and so do the sweep's rows: leave it out")
        for row in self.rows:
            keys = [f"{key}={value}" for key, value in flatten(row.keys).items()]
            if any(x.removeprefix("--config.").split("=")[0] == "seed" for x in (*flags, *keys)):
                raise AmrjaxError("a sweep's seeds are its rows' `seeds`, and no key or flag")
            name = config + f":{row.variant}" * bool(row.variant)
            for seed in row.seeds:
                own = [f"--config.{key}" for key in (*keys, f"seed={seed}")]
                folder = re.sub(r"[^\w.=-]", "_", "-".join([row.variant or "run", *keys]))
                jobs.append(Job(f"{folder}-seed{seed}", row.name, resolve(name, [*flags, *own])))
        for first, second in itertools.combinations(jobs, 2):
            if first.settings == second.settings:
                raise AmrjaxError(f"the rows {first.row} and {second.row} come to the same config")
        return jobs


def read_experiment(name: str) -> Experiment:
    path = Path(name).expanduser() if name.lower().endswith(".toml") else SWEEPS / f"{name}.toml"
    if not path.is_file():
        names = ", ".join(sorted(file.stem for file in SWEEPS.glob("*.toml")))
        raise AmrjaxError(f"{name}: no such sweep or .toml file. The sweeps are {names}")
    try:
        experiment = Experiment.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError(str(path), None, "the file is not UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(str(path), int(line[1]) if line else None, str(error)) from None
    except pydantic.ValidationError as error:
        faults = (f"{'.'.join(map(str, x['loc']))}: {x['msg']}" for x in error.errors())
        raise InputError(str(path), None, "; ".join(faults)) from None
    rows = experiment.rows
    if len({x.name for x in rows}) < len(rows) or any(len({*x.seeds}) < len(x.seeds) for x in rows):
        raise InputError(str(path), None, "two rows have one name, or a row has a seed twice")
    return experiment
