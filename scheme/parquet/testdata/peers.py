"""Writes Parquet with pyarrow and DuckDB for weir's tests to read, and reads what they wrote.

peers.py write FOLDER     NAME.parquet, and in NAME.json the fields and rows that it must give
peers.py samples FOLDER   a few small ones of those, for the tests that need no Python
peers.py read TOOL PATH   prints the same for a file, as pyarrow or DuckDB reads it
peers.py query SQL        prints the same for the result of a DuckDB query
peers.py run SQL          runs a DuckDB statement
"""

import base64
import datetime as dt
import json
import math
import random
import sys
import uuid
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

NULL = "∅"
SAMPLES = """
    pyarrow-types pyarrow-old pyarrow-RLE-v2.0 pyarrow-DELTA_BYTE_ARRAY-v1.0 pyarrow-BYTE_STREAM_SPLIT-v2.0
    duckdb-types duckdb-variants duckdb-uncompressed-V2
""".split()
EPOCH = dt.datetime(1970, 1, 1)
rng = random.Random(1)
db = duckdb.connect(config={"autoinstall_known_extensions": "false"})
db.execute("SET TimeZone = 'UTC'")


def spell(value: object) -> str:
    """A value as weir writes it in text."""
    match value:
        case None:
            return NULL
        case bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            return {"nan": "NaN", "inf": "+Inf", "-inf": "-Inf"}[repr(value)]
        case float():
            return repr(value).removesuffix(".0")
        case Decimal():
            return format(value, "f")
        case bytes():
            return base64.b64encode(value).decode()
        case dt.datetime():
            return value.replace(tzinfo=None).isoformat(timespec="microseconds").rstrip("0").rstrip(".") + "Z"
        case list() | dict():
            return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return str(value)


def spell_rows(columns: list[list[object]]) -> list[str]:
    return ["|".join(map(spell, row)) for row in zip(*columns)]


def maybe(make: Callable[[], object]) -> object:
    return None if rng.random() < 0.2 else make()


def word() -> str:
    return "".join(rng.choices("ab é漢", k=rng.randrange(25)))


def some(make: Callable[[], object]) -> list[object]:
    return [maybe(make) for _ in range(rng.randrange(4))]


def number() -> int:
    return rng.randrange(100)


# Each column's type in Arrow and in weir, and how to make one of its values.
COLUMNS: dict[str, tuple[pa.DataType, str, Callable[[], object]]] = {
    "flag": (pa.bool_(), "bool", lambda: rng.random() < 0.5),
    "small": (pa.int32(), "int", lambda: rng.randrange(-(2**31), 2**31)),
    "large": (pa.int64(), "int", lambda: rng.randrange(-(2**63), 2**63) >> rng.choice([0, 40])),
    "few": (pa.int64(), "int", lambda: rng.choice([7] * 50 + [8])),
    "single": (pa.float32(), "float", lambda: rng.randrange(-9999, 9999) / 8),
    "double": (pa.float64(), "float", lambda: rng.uniform(1, 1000)),
    "word": (pa.string(), "string", word),
    "fixed": (pa.binary(3), "bytes", lambda: rng.randbytes(3)),
    "money": (pa.decimal128(30, 2), "decimal(30,2)", lambda: Decimal(f"{rng.randrange(-(10**29), 10**29)}e-2")),
    "at": (pa.timestamp("us"), "time", lambda: EPOCH + dt.timedelta(microseconds=rng.randrange(-(10**15), 10**15))),
    "lists": (pa.list_(pa.list_(pa.int64())), "json", lambda: some(lambda: some(number))),
    "record": (
        pa.struct({"a": pa.string(), "b": pa.list_(pa.struct({"c": pa.int32(), "d": pa.list_(pa.bool_())}))}),
        "json",
        lambda: {"a": maybe(word), "b": maybe(lambda: some(lambda: {"c": maybe(number), "d": maybe(lambda: some(lambda: True))}))},
    ),
    "table": (pa.map_(pa.string(), pa.list_(pa.string())), "json", lambda: {word(): maybe(lambda: some(word)) for _ in some(number)}),
}


def arrow_options() -> Iterator[tuple[str, dict[str, object]]]:
    for version in ["1.0", "2.0"]:
        small: dict[str, object] = {"data_page_version": version, "data_page_size": 700, "write_batch_size": 100, "row_group_size": 1700}
        for codec in ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]:
            yield f"{codec}-v{version}", small | {"compression": codec}
        yield f"full-dictionary-v{version}", small | {"dictionary_pagesize_limit": 500, "write_page_checksum": True, "write_page_index": True}
        for encoding, names in {
            "PLAIN": "flag",
            "RLE": "flag",
            "DELTA_BINARY_PACKED": "small large few at lists.list.element.list.element",
            "DELTA_LENGTH_BYTE_ARRAY": "word record.a",
            "DELTA_BYTE_ARRAY": "word fixed money record.a",
            "BYTE_STREAM_SPLIT": "small large single double fixed money at",
        }.items():
            yield f"{encoding}-v{version}", small | {"compression": "none", "use_dictionary": False, "column_encoding": dict.fromkeys(names.split(), encoding)}
    yield "defaults", {}
    yield "old", {"version": "1.0", "use_deprecated_int96_timestamps": True, "use_compliant_nested_type": False, "write_statistics": False}


def expect(path: Path, fields: list[str], rows: list[str]) -> None:
    path.with_suffix(".json").write_text(json.dumps({"fields": fields, "rows": rows}))


def write_encodings(folder: Path, count: int) -> None:
    values = {name: [maybe(make) for _ in range(count)] for name, (_, _, make) in COLUMNS.items()}
    table = pa.table({name: pa.array(values[name], kind) for name, (kind, _, _) in COLUMNS.items()})
    fields, rows = [f"{name} {kind}" for name, (_, kind, _) in COLUMNS.items()], spell_rows(list(values.values()))
    for name, options in arrow_options():
        pq.write_table(table, path := folder / f"pyarrow-{name}.parquet", **options)
        expect(path, fields, rows)
    db.register("made", table)
    for version in ["V1", "V2"]:
        for codec in ["uncompressed", "snappy", "gzip", "brotli", "lz4", "lz4_raw", "zstd"]:
            path = folder / f"duckdb-{codec}-{version}.parquet"
            db.execute(f"COPY made TO '{path}' (COMPRESSION {codec}, PARQUET_VERSION {version}, ROW_GROUP_SIZE 2048)")
            expect(path, fields, rows)


# A value, its type in weir, and its text there.
ARROW_TYPES: list[tuple[pa.Array, str, str]] = [
    (pa.array([-128], pa.int8()), "int", "-128"),
    (pa.array([65535], pa.uint16()), "int", "65535"),
    (pa.array([2**32 - 1], pa.uint32()), "int", "4294967295"),
    (pa.array([2**64 - 1], pa.uint64()), "decimal(20,0)", "18446744073709551615"),
    (pa.array([-1.5]).cast(pa.float16()), "float", "-1.5"),
    (pa.array([2.0**-24]).cast(pa.float16()), "float", "5.960464477539063e-8"),
    (pa.array([-math.inf]).cast(pa.float16()), "float", "-Inf"),
    (pa.array([Decimal("-1.5")], pa.decimal32(3, 1)), "decimal(3,1)", "-1.5"),
    (pa.array([Decimal(f"-{'9' * 38}")], pa.decimal128(38, 0)), "decimal(38,0)", f"-{'9' * 38}"),
    (pa.array([Decimal(f"-{'8' * 60}.25")], pa.decimal256(70, 2)), "string", f"-{'8' * 60}.25"),
    (pa.array([dt.date(1, 1, 1)], pa.date32()), "date", "0001-01-01"),
    (pa.array([dt.date(2026, 3, 1)], pa.date64()), "date", "2026-03-01"),
    (pa.array([3_723_004], pa.time32("ms")), "string", "01:02:03.004"),
    (pa.array([1], pa.time64("ns")), "string", "00:00:00.000000001"),
    (pa.array([-1], pa.timestamp("s")), "time", "1969-12-31T23:59:59Z"),
    (pa.array([-1], pa.timestamp("ms", "Asia/Tokyo")), "time", "1969-12-31T23:59:59.999Z"),
    (pa.array([-1000], pa.timestamp("ns")), "time", "1969-12-31T23:59:59.999999Z"),
    (pa.array([[1]], pa.list_(pa.timestamp("ns"))), "json", '["1970-01-01T00:00:00.000000001Z"]'),
    (pa.array([90], pa.duration("s")), "int", "90"),
    (pa.array(["x"], pa.large_string()), "string", "x"),
    (pa.array(["x"]).dictionary_encode(), "string", "x"),
    (pa.array([b"\xff"], pa.binary()), "bytes", "/w=="),
    (pa.array([uuid.UUID(int=0xABC).bytes], pa.uuid()), "string", "00000000-0000-0000-0000-000000000abc"),
    (pa.array(['{ "a": [1, 2] }'], pa.json_()), "json", '{"a":[1,2]}'),
    (pa.array([None], pa.null()), "string", NULL),
    (pa.array([[None]], pa.list_(pa.null())), "json", "[null]"),
    (pa.array([[1, 2]], pa.list_(pa.field("item", pa.int8(), nullable=False), 2)), "json", "[1,2]"),
    (pa.array([[(1, math.nan)]], pa.map_(pa.int8(), pa.float64())), "json", '{"1":"NaN"}'),
]

DUCKDB_TYPES: list[tuple[str, str, str]] = [
    ("255::UTINYINT", "int", "255"),
    ("18446744073709551615::UBIGINT", "decimal(20,0)", "18446744073709551615"),
    ("-1.5::DECIMAL(4,1)", "decimal(4,1)", "-1.5"),
    ("-1.5::DECIMAL(18,3)", "decimal(18,3)", "-1.500"),
    ("'24:00:00'::TIME", "string", "24:00:00"),
    ("'01:02:03.5+00'::TIMETZ", "string", "01:02:03.5"),
    ("'2026-03-01 09:30:00+01'::TIMESTAMPTZ", "time", "2026-03-01T08:30:00Z"),
    ("'2026-03-01 09:30:00.25'::TIMESTAMP_MS", "time", "2026-03-01T09:30:00.25Z"),
    ("'2026-03-01 09:30:00.25'::TIMESTAMP_NS", "time", "2026-03-01T09:30:00.25Z"),
    ("INTERVAL '14 months 2 days 3.004 seconds'", "string", "P14M2DT3.004S"),
    ("'550e8400-e29b-41d4-a716-446655440000'::UUID", "string", "550e8400-e29b-41d4-a716-446655440000"),
    ("'b'::ENUM('a', 'b')", "string", "b"),
    ("'[1, {}]'::JSON", "json", "[1,{}]"),
    ("'null'::JSON", "json", NULL),
    ("{'j': '[1]'::JSON, 'd': DATE '2026-03-01', 'm': 1.50}", "json", '{"j":[1],"d":"2026-03-01","m":1.50}'),
    ("MAP {[1]: 'x'}", "json", '{"[1]":"x"}'),
    ("[1, 2]::INTEGER[2]", "json", "[1,2]"),
]

# Variants of unlike types, so that DuckDB stores some parts as typed columns and some as binary.
VARIANTS: list[tuple[str, str]] = [
    *[("{'a': 1, 'b': ['x', NULL]}", '{"a":1,"b":["x",null]}')] * 20,
    ("{'a': 'text', 'z': {'y': -2.5::DOUBLE}}", '{"a":"text","z":{"y":-2.5}}'),
    ("{'a': NULL}", '{"a":null}'),
    ("{'z': true}", '{"z":true}'),
    ("[-1::BIGINT, 300]", "[-1,300]"),
    ("-7::TINYINT", "-7"),
    ("0.5::FLOAT", "0.5"),
    ("-1.25", "-1.25"),
    ("-1.25::DECIMAL(30,2)", "-1.25"),
    ("repeat('long', 20)", f'"{"long" * 20}"'),
    ("'\\xFF'::BLOB", '"/w=="'),
    ("DATE '1969-12-31'", '"1969-12-31"'),
    ("TIME '01:02:03'", '"01:02:03"'),
    ("TIMESTAMP '2026-03-01 09:30:00'", '"2026-03-01T09:30:00Z"'),
    ("'2026-03-01 09:30:00.000000001'::TIMESTAMP_NS", '"2026-03-01T09:30:00.000000001Z"'),
    ("'550e8400-e29b-41d4-a716-446655440000'::UUID", '"550e8400-e29b-41d4-a716-446655440000"'),
    ("NULL", NULL),
]


def write_types(folder: Path) -> None:
    def expect_row(path: Path, cases: list[tuple[object, str, str]]) -> None:
        expect(path, [f"c{i} {kind}" for i, (_, kind, _) in enumerate(cases)], ["|".join(text for _, _, text in cases)])

    table = pa.table({f"c{i}": array for i, (array, _, _) in enumerate(ARROW_TYPES)})
    for name, as_integer in [("types", False), ("integer-decimals", True)]:
        pq.write_table(table, path := folder / f"pyarrow-{name}.parquet", store_decimal_as_integer=as_integer, compression="none", store_schema=False)
        expect_row(path, ARROW_TYPES)
    required = pa.schema([pa.field("a", pa.int8(), nullable=False), pa.field("b", pa.string(), nullable=False)])
    pq.write_table(pa.table([[1, 2], ["x", ""]], schema=required), path := folder / "pyarrow-required.parquet")
    expect(path, ["a int", "b string"], ["1|x", "2|"])
    pq.write_table(required.empty_table(), path := folder / "pyarrow-empty.parquet")
    expect(path, ["a int", "b string"], [])

    selected = ", ".join(f"{sql} AS c{i}" for i, (sql, _, _) in enumerate(DUCKDB_TYPES))
    db.execute(f"COPY (SELECT {selected}) TO '{(path := folder / 'duckdb-types.parquet')}'")
    expect_row(path, DUCKDB_TYPES)
    selected = " UNION ALL ".join(f"SELECT ({sql})::VARIANT AS v" for sql, _ in VARIANTS)
    db.execute(f"COPY ({selected}) TO '{(path := folder / 'duckdb-variants.parquet')}' (COMPRESSION uncompressed)")
    expect(path, ["v json"], [text for _, text in VARIANTS])


def show(names: list[str], kinds: list[object], columns: list[list[object]]) -> None:
    json.dump({"fields": [f"{name} {kind}" for name, kind in zip(names, kinds)], "rows": spell_rows(columns)}, sys.stdout)


def query(sql: str) -> None:
    result = db.sql(sql)
    show(result.columns, result.types, [list(column) for column in zip(*result.fetchall())])


match sys.argv[1:]:
    case ["write", folder]:
        write_encodings(Path(folder), 3000)
        write_types(Path(folder))
    case ["samples", folder]:
        write_encodings(Path(folder), 6)
        write_types(Path(folder))
        for written in Path(folder).glob("*-*.*"):
            if written.suffix in (".parquet", ".json") and written.stem not in SAMPLES:
                written.unlink()
    case ["read", "pyarrow", path]:
        found = pq.read_table(path, page_checksum_verification=True)
        show(found.column_names, found.schema.types, [column.to_pylist() for column in found.columns])
    case ["read", "duckdb", path]:
        query(f"FROM '{path}'")
    case ["query", sql]:
        query(sql)
    case ["run", sql]:
        db.execute(sql)
    case _:
        sys.exit(__doc__)
