"""The kinds of situation. Where the situation is in doubt, its kind still says which stock reply will do."""

from concorde.pipeline import safety

REACTION, TALK, OTHER = "reaction", "talk", "other"
TELLING = ("good_news", "bad_news", "plans", "go_on")
ASKING = ("about_me", "advice", "unknown", "request")
KINDS = (*TELLING, *ASKING, REACTION, TALK, OTHER, *safety.KINDS)
