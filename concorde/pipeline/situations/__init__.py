"""Recognising what a message tells of or asks for, among situations whose replies fit any of their messages."""
