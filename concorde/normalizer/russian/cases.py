"""OpenCorpora's cases, apart from its dictionary so that reading them loads nothing."""

SECOND_CASES = {"loc2": "loct", "gen2": "gent", "acc2": "accs"}
