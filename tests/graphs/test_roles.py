import pytest
from penman.models import amr

from amrjax.graphs.graph import Edge
from amrjax.graphs.roles import STANDARD_ROLES, is_known_role


@pytest.mark.parametrize(
    "role",
    """:ARG0 :ARG11-of :era :wiki :op137 :op1-of :snt42 :prep-instead-of :prep-with-of :conj-while
    :consist-of :consist-of-of :compared-to""".split(),
)
def test_a_role_of_amr_is_known(role):
    assert is_known_role(role)


@pytest.mark.parametrize(
    "role",
    """:arg0 :ARG :ARG12 :ARG0-of-of :op :op0 :op01 :op١ :snt :prep :prep- :prep-With :consist
    :consist-of-of-of :quantity :locaton-of mod : :-of""".split(),
)
def test_any_other_role_is_unknown(role):
    assert not is_known_role(role)


def test_the_standard_roles_are_distinct_and_known():
    assert len(set(STANDARD_ROLES)) == len(STANDARD_ROLES)
    assert all(map(is_known_role, STANDARD_ROLES))
    assert {":op20", ":snt10", ":era", ":polarity-of", ":consist-of-of"} <= set(STANDARD_ROLES)
    assert not {":op21", ":snt11", ":wiki", ":mode-of", ":consist"} & set(STANDARD_ROLES)


def test_the_standard_roles_include_those_that_penman_names():
    assert {role for role in amr.roles if "[" not in role} - set(STANDARD_ROLES) == {":wiki"}


def test_each_standard_role_is_read_as_a_standard_role():
    assert {Edge.as_written(0, role, 1).role for role in STANDARD_ROLES} <= set(STANDARD_ROLES)
