"""The history: the recorded runs of a project, and what they add to a scorecard.

To record a run, `recordings` picks what to keep and `store` writes it, with the help of `slots` and
`packing`, to the SQLite file that `database` opens and `migrations` upgrades. To read runs back, `timeline`
puts those of one environment in order, and applies the rule in `standing` to each check. `completion` uses
the timeline and `onsets` to fill in the run that is being scored, and `latest` does all of this for
`dq score`. The other modules serve `dq history` and its subcommands. docs/history.md describes the behaviour
and the file.

These terms mean the same in every module:

- An *environment* is a project, a location ("database.schema") and a target. Runs are compared within one.
- An *issue* is a check that warned, failed or is *emptied*: it had rows to judge, and has none.
- A *definition* is one version of a check. Each has a *number* in its environment. The build of a model,
  seed, snapshot or unit test is stored as if it were a check.
- A *slot* is a small integer that a check keeps from run to run, even when its definition changes.
- A run's *layout* gives the number of the definition in each slot.
- A *code* is one byte that says how a check ended in one run.
- A check's *trail* is its code in every run, oldest first.
- A check's *standing result* is the one to show after a run. It may be from an earlier run, because an issue
  stands until the check passes. A result that is no issue or error *lapses* when it is too old, and a pass
  also lapses when the check is changed.
- A *run index* is a run's position in a timeline and in every trail, and -1 means that there is no such run.
  A *row id* identifies a run in SQLite.
"""
