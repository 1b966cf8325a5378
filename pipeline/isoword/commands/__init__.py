"""One module for each command that users type, which cli.py finds by itself.

A command has `add_arguments(parser)` and `run(args)`, which may return an exit status. The first line of its
docstring is its help. `isoword --help` imports every module here, so each loads libraries only inside `run`.
"""
