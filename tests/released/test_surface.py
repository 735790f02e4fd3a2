"""All that `surface.json` records of release 957692d is still there. Additions are allowed."""

import dataclasses
import inspect
import json
import operator
import re
from pathlib import Path

import pytest
import typer

import amrjax
from amrjax.cli.main import app

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_text("utf-8"))


def describe_command(command):
    """Lists the flags and choices that a command accepts, and the flags that it requires."""
    accepts, requires, position = [], [], 0
    for parameter in command.params:
        names = [*parameter.opts, *parameter.secondary_opts]
        if parameter.param_type_name == "argument":
            names = [f"argument {(position := position + 1)}"]
        accepts += names
        usage, _ = parameter.get_help_record(typer.Context(command)) or ("", "")
        if choices := re.search(r"[\[<]([a-z0-9_]+(\|[a-z0-9_]+)+)[\]>]", usage):
            accepts += [f"{names[0]}={x}" for x in choices[1].split("|")]
        accepts += [f"{names[0]} ..."] * (parameter.multiple or parameter.nargs == -1)
        accepts += [f"{names[0]} with no value"] * getattr(parameter, "is_flag", False)
        requires += [names] * parameter.required
    accepts += ["extra arguments"] * command.context_settings.get("allow_extra_args", False)
    return {"accepts": accepts, "requires": requires}


def describe_function(name):
    """Lists the parameters that can be given by position and by keyword, and their defaults."""
    signature = inspect.signature(operator.attrgetter(name)(amrjax))
    named = [x for x in signature.parameters.values() if "VAR_" not in x.kind.name]
    return {
        "positional": [x.name for x in named if x.kind != x.KEYWORD_ONLY],
        "keyword": [x.name for x in named if x.kind != x.POSITIONAL_ONLY],
        "defaults": {x.name: x.default for x in named if x.default is not x.empty},
    }


def flatten(config, prefix=""):
    for key, value in config.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_a_command_accepts_what_it_did_and_requires_no_more(name):
    now = describe_command(typer.main.get_command(app).commands[name])
    then = RELEASED["commands"][name]
    assert set(then["accepts"]) <= set(now["accepts"])
    required = {flag for names in then["requires"] for flag in names}
    assert [names for names in now["requires"] if required.isdisjoint(names)] == []


def test_each_config_key_is_still_there():
    assert set(RELEASED["config"]) <= dict(flatten(amrjax.default_config().to_dict())).keys()


@pytest.mark.parametrize("name", RELEASED["presets"])
def test_a_preset_has_its_variants(name):
    for variant in ["", *(f":{x}" for x in RELEASED["presets"][name])]:
        assert "model" in amrjax.preset(name + variant)


@pytest.mark.parametrize("name", RELEASED["sweeps"])
def test_a_sweep_has_its_name(name, run, tmp_path):
    command = ("sweep", "--sweep", name, "--workdir", tmp_path, "--table")
    assert "no run has finished" in run(*command, f"--config.data.train={tmp_path / 'a'}").err


def test_the_python_names_are_exported():
    assert set(RELEASED["names"]) <= {name for name in amrjax.__all__ if hasattr(amrjax, name)}


@pytest.mark.parametrize("name", RELEASED["functions"])
def test_a_function_can_be_called_as_it_was(name):
    now, then = describe_function(name), RELEASED["functions"][name]
    assert now["positional"][: len(then["positional"])] == then["positional"]
    assert set(then["keyword"]) <= set(now["keyword"])
    assert then["defaults"].items() <= now["defaults"].items()
    added = {*now["positional"], *now["keyword"]} - {*then["positional"], *then["keyword"]}
    assert added <= set(now["defaults"])


def test_an_explanation_has_its_fields():
    fields = {field.name for field in dataclasses.fields(amrjax.Explanation)}
    assert set(RELEASED["explanation"]) <= fields | set(dir(amrjax.Explanation))


def test_an_input_error_has_its_attributes():
    error = amrjax.InputError("a.amr", 3, "it is empty")
    assert isinstance(error, amrjax.AmrjaxError)
    assert {name: getattr(error, name) for name in RELEASED["error"]} == RELEASED["error"]
