"""Russian, on pymorphy3 and the OpenCorpora dictionary."""
