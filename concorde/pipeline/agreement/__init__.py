"""Concorde and Q-Concorde: lemmas to forms that agree with each other and with the question."""
