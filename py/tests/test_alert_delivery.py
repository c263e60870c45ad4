"""Alerts reach real receivers within their limits, lose nothing to a failure, and keep URLs secret."""

import json
import logging
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
import traceback
import zlib
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
import yaml
from markdown_it import MarkdownIt

import dq as api
from builders import dq
from dq.features.alert import delivery
from dq.features.alert.text import inert
from dq.history import database
from receivers import running_mail_server

SECRET = "s3cretT0ken"
HOSTILE = "<!channel> @here <at>Bo</at> [go](http://example.com) <b>*x*</b>\r\nBcc: x `y` _z_ &lt;"
SLACK = "https://hooks.slack.com/services/T000/B000/XXXX"
TEAMS = "workflows://127.0.0.1/abc123/signature"
PAGERDUTY = "pagerduty://integration@key?severity=critical"


@pytest.fixture
def services(webhook, monkeypatch):
    """Send every HTTP request to the webhook on loopback, whatever its host."""
    send = requests.adapters.HTTPAdapter.send

    def send_to_webhook(adapter, request, **options):
        request.url = f"http://127.0.0.1:{webhook.server_port}{urlsplit(request.url).path}"
        return send(adapter, request, **options | {"proxies": {}})

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send_to_webhook)


def start_alert(alerting):
    command = [sys.executable, "-m", "dq", "alert", "--project-dir", alerting.shop.folder]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.mark.parametrize("failure_count", [1, 500])
def test_each_service_gets_one_short_message_without_markup(alerting, services, failure_count):
    shop, webhook = alerting.shop, alerting.webhook
    alerting.run()
    for number in range(failure_count):
        model = shop.model(f"{HOSTILE}{number}", config={"meta": {"owner": HOSTILE}})
        shop.test(model, "fail", column_name="order_id")
    shop.write()
    with running_mail_server() as (port, emails):
        mail = f"mailto://127.0.0.1:{port}?from=dq@example.com&to=data@example.com"
        blocks = "slack://T111/B000/XXXX?blocks=yes&overflow=split"
        alerting.configure(*({"to": url} for url in (SLACK, blocks, TEAMS, PAGERDUTY, mail, webhook.url())))
        alerting.alert("--report-url", "https://example.com/a_(b)")

    (slack,), (slack_blocks,), (teams,), (page,) = map(
        webhook.take, ["services/T0", "services/T1", "work", "v2"]
    )
    header, section, _ = slack_blocks["attachments"][0]["blocks"]
    card = teams["attachments"][0]["content"]
    (mail,) = emails
    limit_by_text = {
        slack["attachments"][0]["text"]: 3000,
        section["text"]["text"]: 3000,
        card["body"][-1]["text"]: 1000,
        page["payload"]["summary"]: 1024,
        mail.get_content().replace("\r\n", "\n"): 2002,
        webhook.text(): 2100,
    }
    for text, limit in limit_by_text.items():
        assert len(text) <= limit and "Owner: " in text and "example.com/a_%28b%29" in text
        assert not re.search(r"[<>]|@here|go\]\(|\*x|\nBcc|`", text)
        assert ("Not shown" in text) == (failure_count == 500)
    assert header["text"]["text"] == mail["Subject"] == f"dq shop: {failure_count} new"
    assert (slack["mrkdwn"], section["text"]["type"]) == (False, "plain_text")
    assert (mail.get_content_type(), mail["Bcc"]) == ("text/plain", None)
    assert "entities" not in card["msteams"] and len(json.dumps(teams)) < 28_000
    rendered = MarkdownIt().render(card["body"][-1]["text"])
    assert set(re.findall(r"<(\w+)", rendered)) == {"p", "strong", "a"} and rendered.count("<a") == 1


@pytest.mark.parametrize(
    "text", ["orders.order_id", "a <= 5 and b > 1; fails if >10", "ann@example.com", "R&D"]
)
def test_ordinary_text_is_not_altered(text):
    assert inert(text) == text


def test_good_news_is_no_emergency(alerting, services):
    alerting.configure({"to": PAGERDUTY})
    for status, severity in [(3, "critical"), ("pass", "info")]:
        alerting.run(orders=status)
        alerting.alert()
        assert [event["payload"]["severity"] for event in alerting.webhook.take()] == [severity]


@pytest.mark.parametrize("status", [500, 302])
def test_a_failed_delivery_stops_no_other_and_is_sent_again(alerting, services, status, caplog, monkeypatch):
    webhook = alerting.webhook
    monkeypatch.setenv("HOOK", webhook.url(SECRET) + "?optional=yes\n")
    monkeypatch.setenv("EMPTY", " ")
    caplog.set_level(logging.DEBUG)
    alerting.configure(
        *({"to": url} for url in ("${HOOK}", "${EMPTY}", f"slack://{SECRET}", webhook.url("good")))
    )
    webhook.statuses[SECRET] = status
    alerting.run(orders=3)
    output = alerting.alert(exit_code=2).output
    assert f"(${{HOOK}}): The service answered with the HTTP status {status}" in output
    assert "EMPTY is missing or empty" in output and "3: Apprise cannot use" in output
    assert SECRET not in output + caplog.text and "1 new" in webhook.text("good")
    assert alerting.shop.run().exit_code == 0

    webhook.statuses.clear()
    alerting.alert(exit_code=2)
    assert "1 new" in webhook.text(SECRET) and webhook.take() == []
    with closing(sqlite3.connect(alerting.history)) as connection:
        stored = [(*row, zlib.decompress(row[-1])) for row in connection.execute("select * from alerts")]
    assert len(stored) == 4 and SECRET not in str(stored) and "127.0.0.1" not in str(stored)


def test_what_ends_while_deliveries_fail_is_told_later(alerting):
    alerting.step(orders=3)
    alerting.webhook.statuses["hook"] = 503
    for statuses in ({"customers": 3}, {}, {}):
        alerting.run(**statuses)
        alerting.alert(exit_code=2)
    alerting.webhook.statuses.clear()
    assert [alerting.told(), alerting.told()] == ["2 resolved", ""]


def test_a_hanging_receiver_times_out(alerting, monkeypatch):
    monkeypatch.setattr(delivery, "TIMEOUT_SECONDS", 0.1)
    released = threading.Event()
    alerting.webhook.before_answer = lambda path: released.wait()
    alerting.configure({"to": alerting.webhook.url() + "?rto=600"})
    try:
        assert "did not answer in time" in alerting.alert("--test", exit_code=2).stderr
    finally:
        released.set()


def test_a_kill_loses_nothing_and_two_alerts_at_once_repeat_nothing(alerting):
    webhook = alerting.webhook
    alerting.configure({"to": webhook.url("first")}, {"to": webhook.url("second")})
    alerting.run(orders=3)

    def kill_the_sender(path):
        if path == "/second":
            # This would fail if the history were locked during a delivery.
            with closing(sqlite3.connect(alerting.history, timeout=0)) as connection:
                connection.execute("begin immediate")
            killed.kill()

    webhook.statuses["second"], webhook.before_answer = 500, kill_the_sender
    killed = start_alert(alerting)
    killed.communicate()
    assert killed.returncode < 0 and "1 new" in webhook.text("first")

    webhook.statuses.clear()
    webhook.before_answer = lambda path: threading.Event().wait(0.3)
    for process in [start_alert(alerting), start_alert(alerting)]:
        output, _ = process.communicate()
        assert process.returncode == 0, output
    assert "1 new" in webhook.text("second") and webhook.take() == []


def test_a_dry_run_and_a_greeting_use_up_no_news(alerting):
    alerting.run(orders=3)
    assert "NEW (medium)" in alerting.alert("--dry-run").stdout and alerting.webhook.take() == []
    assert [alerting.told("--test"), alerting.told()] == ["a test of alerts", "1 new"]
    assert "nothing to tell" in alerting.alert("--dry-run").stdout


@pytest.mark.parametrize("trouble", ["no history", "damaged", "locked", "bad row"])
def test_without_a_memory_all_that_is_open_is_sent(alerting, trouble, monkeypatch):
    alerting.step(orders=3)
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0.01)
    with closing(sqlite3.connect(alerting.history, isolation_level=None)) as connection:
        if trouble == "damaged":
            alerting.history.write_text("not a database" * 100)
        elif trouble != "no history":
            connection.execute("begin immediate" if trouble == "locked" else "update alerts set told = x'00'")
        assert alerting.told(*(["--no-history"] if trouble == "no history" else [])) == "1 new"


def test_editing_the_destinations_loses_nothing(alerting, monkeypatch):
    webhook = alerting.webhook
    orders, customers = ({"to": "${HOOK}", "select": name} for name in ("orders", "customers"))
    monkeypatch.setenv("HOOK", webhook.url("shared"))
    alerting.configure(orders, customers, {"to": webhook.url("old")})
    alerting.run(orders=3, customers=3)
    alerting.alert()
    assert len(webhook.take("shared")) == 2 and "2 new" in webhook.text("old")

    monkeypatch.setenv("HOOK", webhook.url("rotated"))
    added = {"to": webhook.url("added"), "min_severity": "medium"}
    alerting.configure(added, {"to": webhook.url("edited")}, customers, orders)
    alerting.run(orders=3)
    alerting.alert()
    titles = [webhook.text(name).partition("\n")[0] for name in ("rotated", "edited", "added")]
    assert titles == ["dq shop: 1 resolved", "dq shop: 1 new, 1 resolved", "dq shop: 1 new"]


def test_each_environment_is_told_apart(alerting):
    summaries = []
    for target, status in [("prod", 3), ("dev", "pass"), ("dev", 3), ("prod", 3)]:
        alerting.shop.run_results["args"]["target"] = target
        summaries.append(alerting.step(orders=status))
    assert summaries == ["1 new", "", "1 new", ""]


def test_what_format_3_stored_is_not_told_again(shop):
    shutil.copytree(Path(__file__).parent / "history_1/artifacts", shop.target)
    shutil.copytree(Path(__file__).parent / "history_3", shop.folder / ".dq")
    (shop.folder / "dq.yml").write_text(
        "alerts: [to: '${HOOK}', to: '${ADDED}']\ngate: {stale_after_hours: 999999}"
    )
    output = dq("alert", "--dry-run", "--project-dir", shop.folder).stdout
    assert "(${HOOK}): nothing to tell" in output and "(${ADDED}): would send" in output


@pytest.mark.parametrize(
    "section",
    [
        "URL",
        "\n  - URL",
        "\n  - to: [URL]",
        "\n  - URL: 1",
        "\n  - to: URL: x",
        "\n  - to: 'URL",
        "\n\t- to: URL",
        "\n  - to: !!float URL",
        "\n  - to: !URL x",
        "\n  - {to: json://127.0.0.1/a,SECRET}",
        "\n  - {to: x, min_severity: URL}",
        "\n  - {to: x, remind_after_hours: URL}",
        "\n  - {to: x, select: {URL: 1}}",
        "\n  - to: x\nURL: 1",
    ],
)
def test_an_error_in_dq_yml_does_not_show_a_url(shop, section):
    content = "alerts: " + section.replace("URL", "json://user:SECRET@127.0.0.1").replace("SECRET", SECRET)
    (shop.folder / "dq.yml").write_text(content)
    shop.write()
    finished = dq("alert", "--dry-run", "--project-dir", shop.folder)
    assert finished.exit_code == 2 and "dq.yml" in finished.stderr and SECRET not in finished.output
    with pytest.raises(api.DqError) as raised:
        api.score(project_dir=shop.folder)
    assert SECRET.lower() not in "".join(traceback.format_exception(raised.value)).lower()


def test_the_manuals_example_runs(alerting, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/alerts.md").read_text()
    alerting.configure(*yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])["alerts"])
    for name in ("DATA_SLACK", "FINANCE_SLACK"):
        monkeypatch.setenv(name, alerting.webhook.url(name))
    alerting.run(orders=3)
    for arguments in re.findall(r"^dq alert([^#\n]*)", page, re.MULTILINE):
        alerting.alert(*arguments.split())
    assert [len(alerting.webhook.take(name)) for name in ("DATA", "FINANCE")] == [2, 1]
