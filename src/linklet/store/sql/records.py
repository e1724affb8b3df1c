"""`Records` in SQL: a table whose columns are the record's fields. A tuple is stored as JSON."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, Generic, TypeVar, get_origin

import msgspec

from linklet.store.record_types import Key, R, RecordType
from linklet.store.records import Is, Where
from linklet.store.sql.dialect import Database, Row, marks, scalar

T = TypeVar("T")


class SqlTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, record_type: RecordType[R]) -> "SqlRecords[R]":
        return SqlRecords(self._database, record_type)

    def atomically(self, work: Callable[[], T]) -> T:
        return self._database.atomically(work)

    def promptly(self, *, starts_request: bool = False) -> AbstractContextManager[None]:
        return nullcontext()


class SqlRecords(Generic[R]):
    """One record type's `Records` in SQL, and also its `BulkTable`."""

    def __init__(self, database: Database, record_type: RecordType[R]) -> None:
        self.record_type = record_type
        self.places: tuple[str, ...] = (record_type.table,)
        self._database = database
        self._dialect = database.dialect
        self._table = record_type.table
        self._fields: Sequence[str] = record_type.record.__struct_encode_fields__
        self._json_fields = _tuple_fields(record_type.record)
        self._key = ", ".join(record_type.key)

    def select(self, condition: str, *parameters: object) -> list[R]:
        """For a query that `page` cannot express. `condition` is all that follows WHERE."""
        sql = f"SELECT {', '.join(self._fields)} FROM {self._table} WHERE {condition}"
        return [self._record(row) for row in self._database.read(sql, parameters)]

    def get(self, where: Where) -> R | None:
        return next(iter(self.page(where, limit=1)), None)

    def page(self, where: Where, order: Sequence[str] = (), limit: int | None = None) -> list[R]:
        sql, parameters = self._condition(where)
        if order:
            terms = [f"{one.lstrip('-')} DESC" if one.startswith("-") else one for one in order]
            sql += f" ORDER BY {', '.join(terms)}"
        return self.select(sql if limit is None else f"{sql} LIMIT {limit:d}", *parameters)

    def count(self, where: Where | None = None) -> int:
        condition, parameters = self._condition(where or {})
        # With no WHERE at all, the rows are counted without being read.
        sql = f"SELECT count(*) FROM {self._table}" + (f" WHERE {condition}" if where else "")
        return int(scalar(self._database, sql, *parameters))

    def distinct(self, field: str, where: Where) -> set[Any]:
        condition, parameters = self._condition(where)
        sql = f"SELECT DISTINCT {field} FROM {self._table} WHERE {condition}"
        values = {value for (value,) in self._database.read(sql, parameters)}
        if field in self._json_fields:
            return {item for value in values for item in msgspec.json.decode(value)}
        return values

    def insert(self, *records: R) -> int:
        sql = f"""INSERT INTO {self._table} ({", ".join(self._fields)})
                  VALUES ({marks(self._fields)}) ON CONFLICT DO NOTHING RETURNING 1"""
        return len(self._database.execute_many(sql, [self._row(record) for record in records]))

    def write(self, records: Sequence[R]) -> None:
        self._dialect.replace_rows(self._table, self._fields, [self._row(one) for one in records])

    def update(self, where: Where, /, **values: object) -> int:
        condition, parameters = self._condition(where)
        changes = ", ".join(f"{field} = ?" for field in values)
        sql = f"UPDATE {self._table} SET {changes} WHERE {condition} RETURNING 1"
        return len(self._database.execute(sql, [*map(_stored, values.values()), *parameters]))

    def increment(self, where: Where, field: str, amount: int) -> int | None:
        condition, parameters = self._condition(where)
        sql = f"UPDATE {self._table} SET {field} = {field} + ? WHERE {condition} RETURNING {field}"
        rows = self._database.execute(sql, [amount, *parameters])
        return next((int(total) for (total,) in rows), None)

    def delete(self, where: Where) -> int:
        condition, parameters = self._condition(where)
        sql = f"DELETE FROM {self._table} WHERE {condition} RETURNING 1"
        return len(self._database.execute(sql, parameters))

    def read(self, after: Key | None, limit: int) -> list[R]:
        condition = f"({self._key}) > ({marks(after)})" if after else "TRUE"
        return self.select(f"{condition} ORDER BY {self._key} LIMIT ?", *(after or ()), limit)

    def remove(self, records: Sequence[R]) -> None:
        sql = f"DELETE FROM {self._table} WHERE ({self._key}) = ({marks(self.record_type.key)})"
        self._database.execute_many(sql, [self.record_type.key_of(record) for record in records])

    def _condition(self, where: Where) -> tuple[str, list[object]]:
        terms, parameters = [], []
        for field, value in where.items():
            if value is None:
                terms.append(f"{field} IS NULL")
            elif not isinstance(value, Is):
                terms.append(f"{field} = ?")
                parameters.append(_stored(value))
            elif value.operator == "in":
                terms.append(f"{field} {self._dialect.in_list}")
                parameters.append(self._dialect.as_list(value.value))
            else:
                terms.append(f"{field} {value.operator} ?")
                parameters.append(value.value)
        return " AND ".join(terms) or "TRUE", parameters

    def _record(self, row: Row) -> R:
        values = dict(zip(self._fields, row, strict=True))
        for field in self._json_fields:
            values[field] = msgspec.json.decode(values[field])
        return msgspec.convert(values, self.record_type.record, strict=False)

    def _row(self, record: R) -> Row:
        return tuple(map(_stored, msgspec.structs.astuple(record)))


def _stored(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, tuple) else value


@cache
def _tuple_fields(record: type[msgspec.Struct]) -> list[str]:
    fields = msgspec.structs.fields(record)
    return [field.encode_name for field in fields if get_origin(field.type) is tuple]
