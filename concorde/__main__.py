"""`python -m concorde`."""

from concorde.bot.cli import main

main()
