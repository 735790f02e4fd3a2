"""Reads the TOML file that defines a sweep, which is a set of training runs to compare.

Each row of the sweep's results table is one system: a config variant, overrides and seeds.
"""

import itertools
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pydantic

from amrjax.config.overrides import GivenConfig, resolve
from amrjax.config.presets import PRESETS, split_variant
from amrjax.config.values import flatten
from amrjax.runtime.errors import AmrjaxError, InputError

SWEEPS = PRESETS / "sweeps"


class SweepRun(NamedTuple):
    """One training run of a sweep: one row of the results table, with one random seed.

    `name` is the name of the run's work folder. It is made from the config variant, the overrides
    and the seed, so that two sweeps in one folder share the runs that they have in common.
    """

    name: str
    row: str
    config: GivenConfig


class Row(pydantic.BaseModel, extra="forbid"):
    """One system in a sweep, which becomes one row of the results table.

    It has a config variant, config overrides (`keys`), and the seeds to train with.
    """

    name: str
    variant: str = ""
    keys: dict[str, Any] = {}
    seeds: list[int] = pydantic.Field([0], min_length=1)


class SweepFile(pydantic.BaseModel, extra="forbid"):
    """The content of a sweep's file."""

    title: str
    config: str
    split: Literal["dev", "test"] = "test"
    rows: list[Row] = pydantic.Field(min_length=1)

    def runs(self, config: str | None, flags: Sequence[str]) -> list[SweepRun]:
        """Returns a training run for each seed of each row of the sweep.

        If a row and a command-line flag set the same config key, the row's value is used.
        """
        runs, config = [], config or self.config
        if split_variant(config)[1] and any(row.variant for row in self.rows):
            raise AmrjaxError(f"{config} names a variant, and so do the sweep's rows: leave it out")
        for row in self.rows:
            keys = [f"{key}={value}" for key, value in flatten(row.keys).items()]
            if any(x.removeprefix("--config.").split("=")[0] == "seed" for x in (*flags, *keys)):
                raise AmrjaxError("a sweep's seeds are its rows' `seeds`, and no key or flag")
            name = config + f":{row.variant}" * bool(row.variant)
            for seed in row.seeds:
                row_flags = [f"--config.{key}" for key in (*keys, f"seed={seed}")]
                folder = re.sub(r"[^\w.=-]", "_", "-".join([row.variant or "run", *keys]))
                runs.append(
                    SweepRun(f"{folder}-seed{seed}", row.name, resolve(name, [*flags, *row_flags]))
                )
        for first, second in itertools.combinations(runs, 2):
            if first.config.settings == second.config.settings:
                raise AmrjaxError(f"the rows {first.row} and {second.row} come to the same config")
        return runs


def read_sweep(name: str) -> SweepFile:
    """Reads a built-in sweep by its name, or a `.toml` file by its path."""
    path = Path(name).expanduser() if name.lower().endswith(".toml") else SWEEPS / f"{name}.toml"
    if not path.is_file():
        names = ", ".join(sorted(file.stem for file in SWEEPS.glob("*.toml")))
        raise AmrjaxError(f"{name}: no such sweep or .toml file. The sweeps are {names}")
    try:
        sweep = SweepFile.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError(str(path), None, "the file is not UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(str(path), int(line[1]) if line else None, str(error)) from None
    except pydantic.ValidationError as error:
        faults = (f"{'.'.join(map(str, x['loc']))}: {x['msg']}" for x in error.errors())
        raise InputError(str(path), None, "; ".join(faults)) from None
    rows = sweep.rows
    if len({x.name for x in rows}) < len(rows) or any(len({*x.seeds}) < len(x.seeds) for x in rows):
        raise InputError(str(path), None, "two rows have one name, or a row has a seed twice")
    return sweep
