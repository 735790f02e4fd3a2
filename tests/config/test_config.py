import dataclasses
from pathlib import Path

import pytest

from amrjax.config.presets import PRESETS
from amrjax.config.values import flatten
from amrjax.config.variants import BACKPARSING, TRANSLATION
from amrjax.runtime.errors import AmrjaxError
from amrjax.storage.config_file import read_config, write_config
from tests.corpus import settings_of

NAMES = sorted(path.stem for path in PRESETS.glob("*.py"))
OWN_DATA = ["--config.data.train=data"]


@pytest.mark.parametrize(
    "name",
    [
        *NAMES,
        *(f"backparsing_{x}:{v}" for x in ("ldc2015e86", "small") for v in BACKPARSING),
        *(f"translation_{x}:{v}" for x in ("wmt16", "small") for v in TRANSLATION),
    ],
)
def test_every_preset_resolves_and_survives_config_json(name, tmp_path):
    settings = settings_of(name, OWN_DATA)
    write_config(tmp_path, settings)
    assert read_config(tmp_path) == settings
    assert (settings.data.dataset, settings.data.train) == ("", str(Path("data").absolute()))


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("train.step=1", "did you mean train.steps"),
        ("steps=1", "did you mean train.steps"),
        ("train.steps=0", "train.steps='0'"),
        ("train.steps=many", "integer"),
        ("model.dropout=1.5", "model.dropout"),
        ("optimiser.learning_rate=nan", "learning_rate"),
        ("model.heads=7", "multiple of model.heads"),
        ("data.dataset=multi30k", "without graphs"),
        ("seed", "needs a value"),
    ],
)
def test_a_mistake_is_named(flag, message):
    with pytest.raises(AmrjaxError, match=message):
        settings_of("demo", [f"--config.{flag}"])


def test_a_fault_in_a_config_file_has_its_line(tmp_path):
    lines = [
        "import amrjax",
        "def get_config():",
        " c = amrjax.preset('demo')",
        " c.model.widht = 1",
    ]
    (tmp_path / "mine.py").write_text("\n".join(lines))
    with pytest.raises(AmrjaxError, match=r"mine\.py:4: .*widht"):
        settings_of(str(tmp_path / "mine.py"))


def test_the_manual_has_every_key_preset_and_variant():
    manual = (PRESETS.parent / "docs" / "configs.md").read_text("utf-8")
    names = [*flatten(dataclasses.asdict(settings_of("demo"))), *NAMES]
    names += [*BACKPARSING, *TRANSLATION]
    assert [name for name in names if f"`{name}`" not in manual] == []
