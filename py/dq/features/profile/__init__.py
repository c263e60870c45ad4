"""`dq profile`: what each column holds."""
