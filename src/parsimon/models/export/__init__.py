"""A model as one SQL query, or as one Python file that needs no library."""
