"""Where databases differ in ways that SQLGlot does not translate."""

from typing import NamedTuple

# Digits and exponents are bounded, so that no cast overflows.
_NUMBER = "'^[-+]?([0-9]{1,40}([.][0-9]{0,40})?|[.][0-9]{1,40})([eE][-+]?[01]?[0-9]{1,2})?$'"
_NO_NUMBER = "[eE]* [.+-][eE]* [+-].[eE]* *[0-9.+-][+-]* *[.eE]*.* *[eE]*[eE]* *[eE]*[2-9]??*"
_SHORT = "CAST(PRINTF('%.6g', CAST(y AS DOUBLE)) AS DOUBLE)"


class Dialect(NamedTuple):
    """Each text is an expression of `x` and `y` in the dialect, which the query calls by name."""

    is_number: str
    """Whether the text `x` is a number as a program writes it."""
    holds_text: str
    as_text: str = "CAST(x AS TEXT)"
    as_number: str = "CAST(y AS DOUBLE)"
    """The cell `x`, whose text is `y`. Through its text, a float32 of 1.1 stays 1.1."""
    exactly: str = "x"
    """The text, such that comparing it heeds letter case and accents."""
    consists_of: str = "TRIM(x, y) = ''"
    """Whether `x` has only the characters in `y`."""
    inlines_steps: bool = False
    """Whether, unless a LIMIT stops it, it computes a step again at every use."""


PORTABLE = Dialect(
    "TRIM(x, '0123456789+-.eE') = '' AND LENGTH(x) < 80 AND (x GLOB '*[0-9]' OR x GLOB '*[0-9].')"
    + "".join(f" AND NOT x GLOB '{each}'" for each in (*_NO_NUMBER.split(), "*[eE]*[1-9]???*")),
    "TYPEOF(x) IN ('text', 'VARCHAR')",
    # SQLite's text has only 15 digits, and it stores the float32 1.1 as 1.100000023841858.
    # Veltkamp's product with 2²⁹ + 1 rounds a number to single precision, which shows that.
    as_number="CASE WHEN TYPEOF(x) <> 'real' THEN CAST(y AS DOUBLE) "
    f"WHEN {_SHORT} * 536870913 - ({_SHORT} * 536870913 - {_SHORT}) = CAST(x AS DOUBLE) "
    f"AND ABS({_SHORT}) < 1e6 THEN {_SHORT} ELSE CAST(x AS DOUBLE) END",
    inlines_steps=True,
)
"""What SQLite and DuckDB both take."""

DIALECTS = {
    "sqlite": PORTABLE._replace(is_number="CAST(x AS REAL) = x AND ABS(x) < 1e308"),
    "duckdb": Dialect(f"REGEXP_MATCHES(x, {_NUMBER})", "TYPEOF(x) = 'VARCHAR'", inlines_steps=True),
    "postgres": Dialect(
        f"x ~ {_NUMBER}",
        "CAST(PG_TYPEOF(x) AS TEXT) IN ('text', 'character varying', 'character')",
        inlines_steps=True,
    ),
    "mysql": Dialect(
        f"REGEXP_INSTR(x, {_NUMBER}) > 0",  # MariaDB has no REGEXP_LIKE
        "CHARSET(x) <> 'binary'",
        "CONVERT(x USING utf8mb4)",
        exactly="CONVERT(x USING utf8mb4) COLLATE utf8mb4_bin",
        consists_of=r"REGEXP_INSTR(x, CONCAT('[^\\Q', y, '\\E]')) = 0",
        inlines_steps=True,
    ),
    "tsql": Dialect(
        "x LIKE '%[0-9]%' AND x NOT LIKE '%[^0-9.eE+-]%' AND TRY_CAST(x AS FLOAT) IS NOT NULL",
        "CAST(SQL_VARIANT_PROPERTY(x, 'BaseType') AS VARCHAR(20)) LIKE '%char'",
        "CONVERT(NVARCHAR(4000), x, 126)",  # ISO dates, and 16 digits of a float
        exactly="x COLLATE Latin1_General_BIN2",
        consists_of="TRIM(y FROM x) = ''",
    ),
    "bigquery": Dialect(f"REGEXP_CONTAINS(x, {_NUMBER})", "TYPEOF(x) = 'STRING'"),
    "snowflake": Dialect(
        f"REGEXP_INSTR(x, {_NUMBER}) > 0",
        "SYSTEM$TYPEOF(x) LIKE 'VARCHAR%'",
        as_number="CAST(x AS DOUBLE)",  # its text of a float is short, and it has no float32
    ),
    "spark": Dialect(f"x RLIKE {_NUMBER}", "TYPEOF(x) = 'string'", consists_of="BTRIM(x, y) = ''"),
}
