import json
import shutil

import pytest

import amrjax
from amrjax.features.vocabulary import VOCABULARY_FILES
from amrjax.storage.manifest import WEIGHTS


@pytest.fixture
def copy(generator, tmp_path):
    return shutil.copytree(generator / "model", tmp_path / "copy")


@pytest.mark.parametrize("name", [*VOCABULARY_FILES, WEIGHTS, "config.json", "manifest.json"])
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_missing_or_damaged_file_is_named(copy, name, damage):
    content = (copy / name).read_bytes()
    (copy / name).unlink()
    if damage == "cut":
        (copy / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(amrjax.InputError, match=name):
        amrjax.load(copy)


@pytest.mark.parametrize("name", ["pieces.model", "vocabulary.json", WEIGHTS, "config.json"])
def test_another_models_file_is_named(copy, translator, name):
    shutil.copy(translator / "model" / name, copy)
    with pytest.raises(amrjax.InputError, match=name):
        amrjax.load(copy)


def test_a_newer_format_asks_for_an_upgrade(copy):
    (copy / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(amrjax.InputError, match=r"format 99 is newer.*upgrade"):
        amrjax.load(copy)
