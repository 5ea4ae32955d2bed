"""The database: the log of exchanges, and the queue of updates still to be answered."""
