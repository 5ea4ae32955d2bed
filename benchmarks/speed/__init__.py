"""Every feature through every interface, on few and on many inputs, beside its baseline."""
