"""Real Spark, in local mode on loopback.

Its embedded metastore admits one process at a time, so the tests' own statements run in a process
that ends before dbt starts. This file is that process too.
"""

import os
import pickle
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from harness.case import Sql
from harness.warehouses import Unavailable, Warehouse

TYPES = {
    "text": "string",
    "double precision": "double",
    "timestamp": "timestamp_ntz",
    "timestamptz": "timestamp",
}


class Spark(Warehouse):
    name = "spark"

    def __init__(self, folder):
        if not (find_spec("pyspark") and (shutil.which("java") or os.environ.get("JAVA_HOME"))):
            raise Unavailable(
                "Spark needs pyspark and Java 17. Install Java with "
                "`apt-get install openjdk-17-jre-headless` or `brew install openjdk@17`."
            )
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        self.folder = folder
        self.settings = {
            "spark.master": "local[2]",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.sql.warehouse.dir": str(folder / "tables"),
            "spark.hadoop.javax.jdo.option.ConnectionURL": f"jdbc:derby:{folder / 'metastore'};create=true",
            # For tables of a few rows, planning and compiling are all of the time.
            "spark.driver.memory": "2g",
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "
            "-XX:ReservedCodeCacheSize=256m",
            "spark.default.parallelism": "1",
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.adaptive.enabled": "false",
            "spark.sql.codegen.wholeStage": "false",
            "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        }

    def literal(self, value, type_):
        if value is None or isinstance(value, Sql):
            text = value or "null"
        else:
            text = f"cast(x'{str(value).encode().hex()}' as string)"
        return f"cast({text} as {TYPES.get(type_, type_)})"

    def create(self, name, table):
        columns = (f"`{column}` {TYPES.get(type_, type_)}" for column, type_ in table.columns.items())
        yield f"create table {name} ({', '.join(columns)}) using parquet"
        if table.rows:
            yield f"insert into {name} {self.values(table)}"

    def run(self, *statements):
        answer = self.folder / "answer"
        done = subprocess.run(
            [sys.executable, "-m", __name__, answer],
            input=pickle.dumps((self.settings, statements)),
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr.decode()[-3000:]
        return pickle.loads(answer.read_bytes())

    def profile(self, schema, read_only=False, zone="UTC"):
        """A session has no roles, so `read_only` changes nothing."""
        settings = self.settings | {
            "spark.sql.session.timeZone": zone,
            "spark.sql.sources.default": "parquet",
        }
        return {
            "type": "spark",
            "method": "session",
            "host": "localhost",
            "schema": schema,
            "threads": 3,
            "server_side_parameters": settings,
        }


if __name__ == "__main__":
    from pyspark.sql import SparkSession

    settings, statements = pickle.load(sys.stdin.buffer)
    session = SparkSession.builder.enableHiveSupport().config(map=settings).getOrCreate()
    found = [[tuple(row) for row in session.sql(statement).collect()] for statement in statements]
    Path(sys.argv[1]).write_bytes(pickle.dumps(found))
    session.stop()
