"""The short names by which a user points at one check."""

import pytest

from dq.config.settings import Settings
from dq.dbt.artifacts import read_project
from dq.model.errors import DqError
from dq.scoring.handles import Handles


@pytest.fixture
def run(shop):
    orders = shop.model("orders")
    shop.test(orders, name="not_null_orders_id", column_name="id")
    shop.test(orders, macro="dq.regex", name="dq_regex_orders_email__a", column_name="email")
    shop.test(orders, macro="dq.regex", name="dq_regex_orders_email__b", column_name="email")
    shop.test(orders, macro="dq.length", name="dq_length_orders_email__5_or_so", column_name="email")
    shop.test([], macro=None, name="adds_up")
    shop.write()
    return read_project(shop.target, Settings())


def test_the_shortest_handle_finds_its_check(run):
    handles = Handles(run)
    shortest = [handles.shortest(check) for check in run.checks]
    assert shortest == [
        "orders.id",
        "dq_regex_orders_email__a",
        "dq_regex_orders_email__b",
        "orders.email:length",
        "adds_up",
    ]
    for check, handle in zip(run.checks, shortest, strict=True):
        assert handles.find(handle) == handles.find(handle.upper()) == handles.find(check.id) == check


@pytest.mark.parametrize(
    ("handle", "message"), [("orders.email", "3 checks match"), ("order.id", "'orders.id'")]
)
def test_an_ambiguous_or_unknown_handle_is_refused(run, handle, message):
    with pytest.raises(DqError, match=message):
        Handles(run).find(handle)
