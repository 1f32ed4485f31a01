"""Why a plan holds what it does. Worked out on demand, so that planning does not pay for it."""
