"""`build` does what it is told, or gives a refusal as a value."""

import pickle
from dataclasses import replace

import pytest
from chip import STOCK, algorithm, execute, planned, tiers

from npemu.machine import load_machine
from npemu.plan import Refusal, Workload, build, resolve
from npemu.plan.choices import Budget
from npemu.plan.classic import classic_choices
from npemu.plan.placement import Site
from npemu.plan.refusals import BadValue, Conflict, NoRoom, Unassembled


def proposed(name, machine=STOCK, **options):
    request = resolve(algorithm(name), Workload(mes=1, size=40, **options), machine)
    return request, list(classic_choices(request))[-1]


def test_choices_that_no_rule_would_make_are_carried_out():
    request, usual = proposed("aes", flows=5)
    sites = usual.sites | {"T0": Site("dram"), "T4": Site("sram", spread=True), "K": Site("scratch")}
    made = build(
        request, replace(usual, threads=3, burst=32, sites=sites, budgets={"main": Budget(unroll=2)})
    )
    assert tiers(made) == {name: site.tier for name, site in sites.items()}
    assert (made.threads_used, made.placement[4].copies) == (3, 5)
    assert execute(made).outcome.verified
    assert made.request.flows == request.flows


def test_a_plans_choices_build_it_again():
    made = planned("rc6", mes=1, threads=1, size=16)
    assert (made.choices.sites["K"].tier, made.choices.contexts) == ("registers", 4)
    assert build(made.request, made.choices).job == made.job


@pytest.mark.parametrize(
    ("change", "kind", "fields"),
    [
        ({"burst": 24}, BadValue, {"option": "burst", "value": 24}),
        ({"contexts": 4}, Conflict, {"option": "threads"}),
        ({"sites": {"K": Site("registers")}}, Conflict, {"option": "tables"}),
        ({"sites": {"T2": Site("local")}}, NoRoom, {"tier": "local", "needed": 3072, "free": 2560}),
        ({}, Unassembled, {"too_long": True, "short_of_registers": False}),
    ],
)
def test_choices_that_cannot_work_give_a_refusal_that_can_cross_processes(change, kind, fields):
    request, usual = proposed("aes", load_machine(STOCK, {"me.control_store_words": 200}))
    refusal = build(request, replace(usual, **change | {"sites": usual.sites | change.get("sites", {})}))
    again = pickle.loads(pickle.dumps(refusal))
    assert (type(again), str(again)) == (kind, str(refusal))
    assert {name: getattr(again, name) for name in fields} == fields


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("aes", {"tables": "local"}),
        ("aes", {"chains": 2}),
        ("aes", {"parallel": "helper"}),
        ("rc4", {"key_setup": "me-parallel"}),
    ],
)
def test_a_refusals_fix_is_accepted(name, options):
    options |= {"mes": 1, "size": 16, "opt": "none"}
    with pytest.raises(Refusal) as refusal:
        planned(name, **options)
    assert planned(name, **options | refusal.value.fix).job.programs
