"""This package is the command line: its flags, its commands, and their plain and JSON output.

Imports are lazy at three boundaries. `main` loads only the command that is run, and loads
`usage_errors` only for a command line that is wrong. `commands.app_or_plain` loads either the app
or the plain commands. The short commands load a renderer or a library only when they use it.
"""

import gc

# A run, from its imports on, makes millions of small objects that last, and hardly any cycles.
gc.set_threshold(200_000, 30, 100)
