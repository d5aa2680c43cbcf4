"""The gate before a simulated service: some workers, each request taking a steady time."""

import heapq
import random
import statistics

import pytest
from roamkin.gateway.gate import MAX_BYTES, Gate, Strain

WORK = 0.05


def simulate(gate, arrivals, workers=1, work=WORK):
    """For each arrival, its time to be served, or None if it was refused."""
    free, leaving, outcomes = [0.0] * workers, [], []
    for now in arrivals:
        while leaving and leaving[0][0] <= now:
            end, _, ticket, idle = heapq.heappop(leaving)
            gate.learn(ticket, "route", end, idle)
            gate.leave(ticket)
        idle = not gate.inside
        if ticket := gate.enter(0, now):
            end = max(heapq.heappop(free), now) + work
            heapq.heappush(free, end)
            heapq.heappush(leaving, (end, len(outcomes), ticket, idle))
            outcomes.append(end - now)
        else:
            outcomes.append(None)
    return outcomes


def traffic(rate, start, end):
    draw, now = random.Random(start), start
    while (now := now + draw.expovariate(rate)) < end:
        yield now


def test_a_burst_that_fits_the_room_waits_its_turn():
    assert None not in simulate(Gate(32), [0.0] * 32)


@pytest.mark.parametrize("workers", [1, 4])
def test_at_twice_its_capacity_a_service_stays_busy_and_quick(workers):
    capacity = workers / WORK
    served = list(filter(None, simulate(Gate(32), traffic(2 * capacity, 0, 120), workers)))
    assert len(served) > 0.8 * capacity * 120
    assert statistics.quantiles(served, n=20)[-1] < 5 * WORK


def test_a_slow_route_stays_quick_though_seconds_pass_between_its_refusals():
    served = list(filter(None, simulate(Gate(32), traffic(2, 0, 1200), work=1)))
    assert len(served) > 0.7 * 1200
    assert statistics.quantiles(served, n=10)[-1] < 5


def test_one_gates_strain_limits_another_only_if_that_is_slow_too():
    strain = Strain()
    simulate(Gate(32, strain), traffic(2 / WORK, 0, 60))
    assert None not in simulate(Gate(32, strain), traffic(0.1 / WORK, 0, 60), workers=4)
    served = filter(None, simulate(Gate(32, strain), traffic(0.95 / WORK, 0, 60)))
    assert statistics.quantiles(served, n=20)[-1] < 5 * WORK


def test_one_slow_reply_does_not_narrow_a_quiet_gate():
    gate = Gate(32, Strain(until=60))
    for now, seconds in ((0, WORK), (1, 1)):
        gate.learn(ticket := gate.enter(0, now), "route", now + seconds, True)
        gate.leave(ticket)
    assert all(gate.enter(0, 10) for _ in range(8))


def test_a_service_that_other_gateways_have_filled_narrows_the_gate():
    gate = Gate(32)
    gate.overflow(0)
    assert [bool(gate.enter(0, 1)) for _ in range(2)] == [True, False]


def test_refusals_end_with_the_overload():
    after = list(traffic(0.6 / WORK, 60, 90))
    outcomes = simulate(Gate(32), [*traffic(2 / WORK, 0, 60), *after])
    assert None in outcomes[: -len(after)]
    assert None not in outcomes[-len(after) // 2 :]


def test_slow_uploads_do_not_keep_others_out_after_a_burst():
    gate = Gate(32)
    assert all(gate.enter(0, -1) for _ in range(3))
    outcomes = simulate(gate, [*[0.0] * 40, *traffic(0.6 / WORK, 0, 30)])
    assert None in outcomes[:40]
    assert None not in outcomes[-100:]


def test_large_bodies_share_a_budget():
    gate = Gate(32)
    first = gate.enter(MAX_BYTES - 5, 0)
    assert not gate.enter(6, 0)
    gate.leave(first)
    assert gate.enter(6, 0)
