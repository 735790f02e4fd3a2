"""Lets a run that began under an older version of its preset continue with the same command.

A stored run may differ from today's config because the user changed a key, or because the preset
changed. To tell which, a run records its preset's values when it begins. Releases that made no
such record have their presets' values in `released_presets.json`.
"""

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from amrjax.config.settings import Settings
from amrjax.config.values import (
    default_values,
    differences,
    flatten,
    from_values,
    to_values,
    unflatten,
)

log = logging.getLogger(__name__)


class PresetValues(NamedTuple):
    """A built-in preset's name, with any variant, and its values under dotted keys."""

    name: str
    values: dict[str, Any]


@dataclass(frozen=True)
class RunConfig:
    """The settings that a user asked for, the preset behind them, and the keys set by flags."""

    settings: Settings
    preset: PresetValues | None = None
    flagged: frozenset[str] = frozenset()

    def continuing(
        self, stored: Settings, recorded: PresetValues | None, prefix: str = ""
    ) -> Settings:
        """Returns the settings with which to continue from a stored run or model.

        A key keeps its stored value if only the preset has changed it: the user has left it as
        the preset sets it today, and the stored value is one that the preset once set.

        Args:
            stored: The settings of the run or model.
            recorded: The preset that it recorded, if any.
            prefix: Only keys that start with this can keep their stored values.
        """
        if self.preset is None:
            return self.settings
        defaults = flatten(default_values())
        versions = _released_versions(self.preset.name)
        if recorded and recorded.name == self.preset.name:
            versions.append(recorded.values)
        old, new = flatten(to_values(stored)), flatten(to_values(self.settings))
        kept = {
            key: old[key]
            for key, default in defaults.items()
            if key.startswith(prefix)
            and key not in self.flagged
            and new[key] == self.preset.values[key] != old[key]
            and any(version.get(key, default) == old[key] for version in versions)
        }
        return from_values(unflatten(new | kept))

    def warn_of_kept_keys(self, settings: Settings) -> None:
        """Logs the keys in which the result of `continuing` differs from what was asked for."""
        values = flatten(to_values(settings))
        if kept := [f"{key}={values[key]}" for key in differences(settings, self.settings)]:
            log.warning(
                "warning: the preset has changed since this model began training, so it keeps %s",
                ", ".join(kept),
            )


def _released_versions(name: str) -> list[dict[str, Any]]:
    """Returns the non-default values that a preset had in each release that recorded none.

    The file gives a variant as its changes to the preset, and format 1 as its changes to format 2.
    """
    releases = json.loads(Path(__file__).with_name("released_presets.json").read_bytes())
    stem, versions = name.partition(":")[0], []
    if name in (second := releases["format 2"]):
        versions.append(second[stem] | second[name])
        versions.append(versions[0] | releases["format 1"].get(stem, {}))
    return versions
