"""Lets the same command resume a training run after a new release has changed the run's preset.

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
    """A built-in preset's full name, such as `t5_small:plain`, and its value for every key."""

    name: str
    values: dict[str, Any]


@dataclass(frozen=True)
class RunConfig:
    """The settings that a user asked for, with a record of where they came from.

    `preset` is the built-in preset that they started from, if any. `flagged` has the config keys
    that were set by command-line flags.
    """

    settings: Settings
    preset: PresetValues | None = None
    flagged: frozenset[str] = frozenset()

    def continuing(
        self, stored: Settings, recorded: PresetValues | None, prefix: str = ""
    ) -> Settings:
        """Returns the settings for resuming a saved run, or for fine-tuning a saved model.

        A key keeps its stored value if only the preset has changed it: the user has left it as
        the preset sets it today, and the stored value is one that the preset once set.

        Args:
            stored: The settings of the run or model.
            recorded: The preset values that were saved when that run began, if any.
            prefix: Only keys that start with this can keep their stored values.
        """
        if self.preset is None:
            return self.settings
        defaults = flatten(default_values())
        if recorded:
            versions = [recorded.values] if recorded.name == self.preset.name else []
        else:
            versions = _released_versions(self.preset.name)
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

    def kept_values(self, settings: Settings) -> dict[str, Any]:
        """Returns the config keys that keep their saved values although the preset has changed.

        `settings` is the result of `continuing`, here and in the methods below.
        """
        values = flatten(to_values(settings))
        return {key: values[key] for key in differences(settings, self.settings)}

    def preset_to_record(self, settings: Settings) -> PresetValues | None:
        """Returns the preset values to save with a new run.

        They include the older values that a fine-tuning run keeps, so that it can resume with them.
        """
        if self.preset is None:
            return None
        return self.preset._replace(values=self.preset.values | self.kept_values(settings))

    def warn_of_kept_keys(self, settings: Settings) -> None:
        """Logs a warning that names the kept values, if there are any."""
        if kept := [f"{key}={value}" for key, value in self.kept_values(settings).items()]:
            log.warning(
                "warning: the preset has changed since this model began training, so it keeps %s",
                ", ".join(kept),
            )


def _released_versions(name: str) -> list[dict[str, Any]]:
    """Returns a preset's non-default values in each early release of amrjax.

    Those releases did not save the preset with a run, so the values come from
    `released_presets.json`. That file names releases by their model folder format. It stores a
    variant as changes to its preset, and format 1 as changes to format 2.
    """
    releases = json.loads(Path(__file__).with_name("released_presets.json").read_bytes())
    stem, versions = name.partition(":")[0], []
    if name in (second := releases["format 2"]):
        versions.append(second[stem] | second[name])
        versions.append(versions[0] | releases["format 1"].get(stem, {}))
    return versions
