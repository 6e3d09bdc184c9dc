"""One file a format: from bytes to rows of text, raw columns or sets."""
