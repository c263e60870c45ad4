"""`dq rules`: rulesets, and the library of templates."""
