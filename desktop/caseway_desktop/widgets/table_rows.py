"""Which rows of an Arrow table show, and in what order. It runs off the event loop."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway import progress
from caseway.model import columns


def arrange(
    table: pa.Table, mask: np.ndarray | None, query: str, sort: tuple[int, bool] | None
) -> np.ndarray:
    """The rows under the mask that hold the query, sorted by (column, descending)."""
    keep = np.ones(table.num_rows, bool) if mask is None else mask
    if query:
        found = np.zeros(table.num_rows, bool)
        for column in table.columns:
            progress.checkpoint()
            found |= _holding(column.combine_chunks(), query)
        keep = keep & found
    rows = np.flatnonzero(keep)
    if sort is None:
        return rows
    keys = _sort_keys(table.column(sort[0]).combine_chunks()).take(rows)
    progress.checkpoint()
    return rows[pc.array_sort_indices(keys, "descending" if sort[1] else "ascending").to_numpy()]


def _holding(column: pa.Array, query: str) -> np.ndarray:
    is_words = columns.is_text(column) or pa.types.is_string(column.type)
    is_flag = pa.types.is_boolean(column.type)
    could_be_digits = set(query) <= set("0123456789-+.: ")
    if pa.types.is_duration(column.type) or not (is_words or is_flag or could_be_digits):
        return np.zeros(len(column), bool)
    codes, values = columns.encode(column)
    texts = pc.if_else(values, "yes", "no") if is_flag else values.cast(pa.string())
    found = pc.match_substring(texts, query, ignore_case=True).to_numpy(zero_copy_only=False)
    return np.append(found, False)[codes]


def _sort_keys(column: pa.Array) -> pa.Array:
    if not (columns.is_text(column) or pa.types.is_string(column.type)):
        return column
    codes, values = columns.encode(column)
    # Case 2 sorts before case 10: digits at the end are padded to one width.
    padded = pc.replace_substring_regex(pc.utf8_lower(values), r"(\d+)$", "0" * 19 + r"\1")
    natural = pc.replace_substring_regex(padded, r"0*(\d{20})$", r"\1")
    ranks = np.append(pc.rank(natural, tiebreaker="dense").to_numpy(), 0)
    return pa.array(ranks[codes], mask=codes < 0)
