"""From the files that people have to the exchanges that the networks train on."""
