"""A project whose runs and alerts take a line each."""

from datetime import UTC, datetime, timedelta

import yaml

from builders import dq


class AlertingShop:
    """It has raw_orders -> orders -> revenue, which finance owns, and customers. Each has one check."""

    MODELS = ("raw_orders", "orders", "revenue", "customers")

    def __init__(self, shop, webhook):
        self.shop, self.webhook = shop, webhook
        self.history = shop.folder / ".dq/history.sqlite"
        self.clock = datetime.now(UTC) - timedelta(hours=1)
        self.ids = {"raw_orders": shop.model("raw_orders"), "customers": shop.model("customers")}
        self.ids["orders"] = shop.model("orders", [self.ids["raw_orders"]])
        self.ids["revenue"] = shop.model(
            "revenue", [self.ids["orders"]], config={"meta": {"owner": "finance"}}
        )
        shop.exposure("board", self.ids["revenue"])
        # Each has a column of its own, so that their faults are never one incident.
        self.checks = {
            name: shop.test(self.ids[name], None, name=f"{name}_filled", column_name=f"{name}_id")
            for name in self.MODELS
        }
        (shop.folder / "dbt_project.yml").write_text("name: shop")
        self.configure({"to": webhook.url()})

    def configure(self, *destinations, **sections):
        (self.shop.folder / "dq.yml").write_text(yaml.safe_dump({"alerts": list(destinations), **sections}))

    def run(self, builds=None, **statuses):
        """Write a run in which a check passes, or has a status, a count of failures or None for no result."""
        self.clock += timedelta(seconds=2)
        self.shop.new_run(self.clock)
        self.shop.run_results["args"]["which"] = "build" if builds else "test"
        for name, check_id in self.checks.items():
            status = statuses.get(name, "pass")
            if isinstance(status, int):
                self.shop.result(check_id, "fail", failures=status)
            elif status:
                self.shop.result(check_id, status, message="Conversion Error: 'a value from a row'")
        for name, status in (builds or {}).items():
            self.shop.result(self.ids[name], status)
        self.shop.write()

    def alert(self, *arguments, exit_code=0):
        finished = dq("alert", "--project-dir", self.shop.folder, *arguments)
        assert finished.exit_code == exit_code, finished.output
        return finished

    def told(self, *arguments):
        """Run `dq alert`, keep its message in `self.message`, and return the summary in its title."""
        self.alert(*arguments)
        self.message = self.webhook.text()
        return self.message.partition("\n")[0].partition(": ")[2]

    def step(self, builds=None, **statuses):
        self.run(builds, **statuses)
        return self.told()
