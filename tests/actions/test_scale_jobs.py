from tests.benchmarks.scale_jobs import SIZES, jobs_in

from caseway.actions import all_actions


def test_the_scale_benchmark_times_every_action():
    timed = {job.action for family in SIZES for job in jobs_in(family, None).values()}
    assert timed == set(all_actions())
