import pytest

from amrjax.training.optimiser import learning_rate
from tests.corpus import flags, settings_of


@pytest.mark.parametrize("step", [1, 100, 16_000, 500_000])
def test_the_papers_schedule_is_noam(step):
    expected = 0.5 * 512**-0.5 * min(step**-0.5, step * 16_000**-1.5)
    assert learning_rate(step, settings_of("backparsing_ldc2017t10")) == pytest.approx(
        expected, 1e-5
    )


@pytest.mark.parametrize(
    ("schedule", "rates"), [("linear", [0.5, 1, 0.75, 0.25]), ("constant", [0.5, 1, 1, 1])]
)
def test_the_other_schedules(schedule, rates):
    optimiser = {"schedule": schedule, "learning_rate": 1, "warmup_steps": 2}
    settings = settings_of("demo", flags(optimiser=optimiser, train={"steps": 5}))
    assert [learning_rate(step, settings) for step in (1, 2, 3, 5)] == pytest.approx(rates)
