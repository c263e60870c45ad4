"""Loads dated tables, and splits each into an earlier and a later period at its median date.

DQ_DATED names a folder with the files of REAL_TABLES. docs/suggestions.md says where each is from.
"""

import os
from pathlib import Path
from typing import Any, NamedTuple


class DatedTable(NamedTuple):
    # A CSV file in DQ_DATED or, for the demo, the condition that leaves out its planted faults.
    origin: str
    # The SQL that orders the rows in time.
    time_sql: str
    # The columns that a report on the table would rest on: its key, time, main measure and main category.
    # They are model-labelled, from the tables' first rows and before any suggestion was seen.
    main_columns: tuple[str, ...] = ()


REAL_TABLES = {
    "taxi_trips": DatedTable("taxis.csv", "pickup", ("pickup", "total", "payment")),
    "bird_strikes": DatedTable(
        "birdstrikes.csv", '"Flight Date"', ("Flight Date", "Cost Total $", "Effect Amount of damage")
    ),
    "weather": DatedTable("seattle-weather.csv", "date", ("date", "precipitation", "weather")),
    "prices": DatedTable("sp500-2000.csv", "date", ("date", "close", "volume")),
    "terms": DatedTable(
        "data_aging_congress.csv", "start_date", ("bioguide_id", "start_date", "age_years", "chamber")
    ),
    "polls": DatedTable("raw-polls.csv", "year", ("question_id", "polldate", "cand1_pct", "type_simple")),
    "movies": DatedTable("movies.csv", "year", ("imdb", "year", "budget", "binary")),
    "flights": DatedTable("flights.csv", "time_hour", ("time_hour", "distance", "carrier")),
    # No rule was written with these in view. They count only towards the alarms.
    "tweets": DatedTable("tweets.csv", "created_at"),
    "players": DatedTable("modern_RAPTOR_by_player.csv", "season"),
    "pitchers": DatedTable("goose_rawdata.csv", "year"),
    "ballots": DatedTable("generic_topline_historical.csv", "modeldate"),
    "rides": DatedTable("Chicago.csv", "date"),
    "births": DatedTable("US_births_1994-2003_CDC_NCHS.csv", "year"),
}
DEMO_TABLES = {
    "customers": DatedTable(
        "email like '%@%' and country <> 'UK' and full_name is not null",
        "customer_id",
        ("customer_id", "email", "country"),
    ),
    "orders": DatedTable(
        "customer_id <= 8000 and status <> 'Delivered'",
        "order_id",
        ("order_id", "customer_id", "ordered_at", "status"),
    ),
    "order_items": DatedTable("quantity > 0", "order_id", ("order_id", "product_id", "quantity")),
    "payments": DatedTable(
        "payment_id < 100000", "payment_id", ("payment_id", "order_id", "paid_at", "amount")
    ),
}
TABLES = REAL_TABLES | DEMO_TABLES


def missing_files() -> list[str]:
    """Return the names of the files that DQ_DATED lacks."""
    folder = os.environ.get("DQ_DATED")
    files = [table.origin for table in REAL_TABLES.values()]
    return [file for file in files if not folder or not Path(folder, file).is_file()]


def load_periods(warehouse: Any, demo_database: Path) -> None:
    """Fill the schemas `earlier` and `later` with a period of each table."""
    warehouse.run("create schema earlier", "create schema later")
    for name, table in TABLES.items():
        rows_sql = (
            f"from read_csv($${Path(os.environ['DQ_DATED'], table.origin)}$$, sample_size = -1)"
            if name in REAL_TABLES
            else f"from shop.raw.{name} where {table.origin}"
        )
        median_sql = f"(select quantile_disc({table.time_sql}, 0.5) from whole)"
        warehouse.run(
            f"attach if not exists $${demo_database}$$ as shop (read_only)",
            f"create or replace table whole as {rows_sql}",
            f"create table earlier.{name} as from whole where {table.time_sql} < {median_sql}",
            f"create table later.{name} as from whole where {table.time_sql} >= {median_sql}",
        )
