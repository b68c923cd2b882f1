"""What a result is called. An array of calls holds places in `CALLS`."""

CALLS = ("susceptible", "intermediate", "resistant", "undetermined")
SUSCEPTIBLE, INTERMEDIATE, RESISTANT, UNDETERMINED = range(len(CALLS))
NO_CALL = -1
