"""Concorde: a chatbot for inflected languages."""
