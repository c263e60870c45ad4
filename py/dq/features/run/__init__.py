"""`dq run`: the tests on one relation, evaluated together."""
