import os

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")

# The tests never follow the developer's own dbt settings.
for name in [name for name in os.environ if name.startswith("DBT_")]:
    del os.environ[name]
