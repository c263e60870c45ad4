from dq.cli import main

main(prog_name="dq")
