"""IF-THEN rules that name a class: in an ordered list, or voting."""
