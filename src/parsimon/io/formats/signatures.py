"""Tell a format by how its content starts, without loading the library that reads it."""

import re

ZIP = b"PK\x03\x04"

_BINARY = re.compile(
    rb"(?P<workbook>PK\x03\x04|\xd0\xcf\x11\xe0)"
    rb"|(?P<parquet>PAR1\x15)"  # a CSV file too may start with the gene PAR1
    rb"|(?P<dta><stata_dta>|[\x66-\x73][\x01\x02]\x01)"
    rb"|(?P<sav>\$FL[23]@\(#\))"
    rb"|(?P<sas7bdat>\x00{12}\xc2\xea\x81\x60)"
    rb"|(?P<xport>HEADER RECORD\*{7}LIB)"
    rb"|(?P<feather>ARROW1\x00\x00)"
    rb"|(?P<sqlite>SQLite format 3\x00)"
    rb"|(?P<hdf>\x89HDF\r\n)"
    rb"|(?P<matlab>MATLAB \d\.\d MAT-file)"
    rb"|(?P<numpy>\x93NUMPY)"
    rb"|(?P<r>RD[XA][23]\n|X\n\x00\x00\x00[\x02\x03])"
    rb"|(?P<pickle>\x80[\x02-\x05](?:\x95|c[a-z_]+[.\n]))"
    rb"|(?P<pdf>%PDF-\d)"
)
_ARFF = re.compile(r"(?:\s|%.*+)*+@(relation|attribute)\s", re.IGNORECASE)
_LABEL = r"[ \t]*+[-+]?[\d.][\d.,eE+-]*+"
_LIBSVM = re.compile(
    rf"(?:\s*+#.*+|\s*+{_LABEL}[ \t]*+(?=\n))*+\s*+"
    rf"{_LABEL}(?:[ \t]++(?:qid|\d++):[\d.eE+-]++)++[ \t]*+(?:#|\n|\Z)"
)

NOT_READ = {
    "feather": "a Feather file",
    "sqlite": "an SQLite database",
    "hdf": "an HDF5 file",
    "matlab": "a MATLAB file",
    "numpy": "a NumPy file",
    "r": "an R data file",
    "pickle": "a Python pickle",
    "pdf": "a PDF file",
}


def binary_format(data: bytes) -> str | None:
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return "parquet"
    return found.lastgroup if (found := _BINARY.match(data)) else None


def is_arff(text: str) -> bool:
    return bool(_ARFF.match(text))


def is_libsvm(text: str) -> bool:
    return bool(_LIBSVM.match(text))
