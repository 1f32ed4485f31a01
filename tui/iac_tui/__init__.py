"""This package owns the terminal app and the command line, and leaves the work to the engine."""

import os

# Textual reads this as it loads. One key can take four frames to settle, and at its usual 60 a
# second most of that is waiting. Only what has changed is drawn, so an idle screen costs no more.
os.environ.setdefault("TEXTUAL_FPS", "240")
