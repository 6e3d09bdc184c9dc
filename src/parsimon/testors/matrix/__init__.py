"""From a table or a family of sets to the rows that a search must hit."""
