"""Each kind of graph object as arrays of edges. A library is only used when the caller has imported it."""

import json
import sys
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tne import _native
from tne._session import to_json, warn

_SAMPLE_ROWS = 1000


def _no_nodes() -> NDArray[np.uint32]:
    return np.zeros(0, np.uint32)


@dataclass
class Listing:
    """Edges between positions in `nodes`. The compiled half reads these attributes."""

    nodes: list[Any]
    sources: Any
    targets: Any
    weights: Any = None
    times: Any = None
    two_way: Any = None
    firsts: Any = field(default_factory=_no_nodes)
    """Nodes that may lack an edge, unless they are on a second side."""
    seconds: Any = field(default_factory=_no_nodes)
    directed: bool = False
    two_sided: bool = False
    parallel: bool = False
    is_nameless: bool = False
    """Whether the nodes only number a matrix's rows and columns."""
    order: Any = None
    """The positions in the caller's order, if that is another."""

    def __post_init__(self) -> None:
        for name in ["sources", "targets", "firsts", "seconds"]:
            positions = np.ascontiguousarray(getattr(self, name))
            is_narrow = positions.dtype in (np.int32, np.uint32)
            setattr(self, name, positions.view(np.uint32) if is_narrow else positions.astype(np.uint32))
        self.weights, self.times = _numbers("weights", self.weights), _numbers("times", self.times)


def _numbers(what: str, values: Any) -> NDArray[np.float64] | None:
    if values is None:
        return None
    series = pd.Series(values, copy=False)
    if series.dtype.kind == "c":
        raise TypeError(f"the edges' {what} are complex numbers")
    try:
        return np.ascontiguousarray(
            series.to_numpy(np.float64, na_value=np.nan) if what == "weights" else _times(series)
        )
    except (TypeError, ValueError) as error:
        raise ValueError(f"the edges' {what} must be numbers: {error}") from None


def _times(series: pd.Series) -> Any:
    if pd.api.types.is_numeric_dtype(series):
        return series.to_numpy(np.float64, na_value=np.nan)
    moments = pd.to_datetime(series, utc=True, format="ISO8601")
    return (moments - moments.min()).dt.total_seconds().to_numpy()


def is_a(thing: object, module: str, *kinds: str) -> bool:
    """Whether `thing` is of one of a library's types, without importing that library."""
    library = sys.modules.get(module)
    return library is not None and isinstance(thing, tuple(getattr(library, kind) for kind in kinds))


def is_sparse(thing: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(thing))


def is_table(thing: object) -> bool:
    return isinstance(thing, pd.DataFrame) or is_a(thing, "polars", "DataFrame") or is_a(thing, "pyarrow", "Table")


def to_pandas(table: Any) -> pd.DataFrame:
    if is_a(table, "polars", "DataFrame"):
        # Its own conversion needs pyarrow.
        return pd.DataFrame({column.name: _of_polars(column) for column in table})
    return table.to_pandas() if is_a(table, "pyarrow", "Table") else table


def _of_polars(column: Any) -> Any:
    polars = sys.modules["polars"]
    if column.dtype != polars.String:
        return column.to_numpy()
    # Each distinct text becomes a Python object once.
    texts = column.drop_nulls().unique(maintain_order=True)
    codes = column.cast(polars.Enum(texts)).to_physical().cast(polars.Int64).fill_null(-1)
    return pd.Categorical.from_codes(codes.to_numpy(), texts.to_list())


def listing_of(graph: Any, reading: dict[str, Any]) -> Listing:
    """The edges of `graph`, which is read with these settings."""
    if is_a(graph, "networkx", "Graph"):
        return _of_networkx(graph, reading)
    if is_a(graph, "igraph", "Graph"):
        return _of_igraph(graph, reading)
    if is_table(graph):
        return _of_table(to_pandas(graph), reading)
    if is_a(graph, "networkx.classes.reportviews", "OutEdgeView", "OutEdgeDataView"):
        raise TypeError("pass the NetworkX graph itself; a view of its edges leaves out direction, weights or nodes")
    if isinstance(graph, list | tuple | set):
        return _of_pairs(list(graph), reading)
    if isinstance(graph, np.ndarray) and not _is_square(graph):
        return _of_array(np.asarray(graph), reading)
    if isinstance(graph, np.ndarray) or is_sparse(graph):
        return _of_matrix(graph, reading)
    raise TypeError(
        "a graph is a NetworkX or igraph graph, a SciPy matrix, an array, list or table of edges, a path, or a data "
        f"set's name, not a {type(graph).__name__}"
    )


def _chosen_attributes(names: list[Any], reading: dict[str, Any]) -> list[Any]:
    """The attributes of the weights and the times, each of which may be `None`."""
    positions = _native.edge_attributes([str(name) for name in names], to_json(reading))
    return [None if position is None else names[position] for position in positions]


def _of_networkx(graph: Any, reading: dict[str, Any]) -> Listing:
    nodes, edges = list(graph), list(graph.edges(data=True))
    position = {node: index for index, node in enumerate(nodes)}
    weight, time = _chosen_attributes(list(dict.fromkeys(chain.from_iterable(edge[2] for edge in edges))), reading)
    listing = Listing(
        nodes,
        np.fromiter((position[edge[0]] for edge in edges), np.uint32, len(edges)),
        np.fromiter((position[edge[1]] for edge in edges), np.uint32, len(edges)),
        weights=None if weight is None else [edge[2].get(weight, 1) for edge in edges],
        times=None if time is None else [edge[2].get(time) for edge in edges],
        directed=graph.is_directed(),
        parallel=True,
    )
    sides = [side for _, side in graph.nodes(data="bipartite")]
    if reading.get("bipartite") and None in sides:
        networkx = sys.modules["networkx"]
        if not networkx.is_bipartite(graph):
            raise ValueError("the graph has a cycle of odd length, so it doesn't have two sides")
        colours = networkx.bipartite.color(graph)
        sides = [colours[node] != colours[nodes[0]] for node in nodes]
    return _with_sides(listing, sides, reading)


def _of_igraph(graph: Any, reading: dict[str, Any]) -> Listing:
    nodes = graph.vs["name"] if "name" in graph.vs.attributes() else list(range(graph.vcount()))
    if len(set(nodes)) < len(nodes):
        raise ValueError("two vertices have the same name; delete the attribute `name` to go by their numbers")
    ends = np.array(graph.get_edgelist(), np.uint32).reshape(-1, 2)
    weight, time = _chosen_attributes(graph.es.attributes(), reading)
    listing = Listing(
        nodes,
        ends[:, 0],
        ends[:, 1],
        weights=None if weight is None else graph.es[weight],
        times=None if time is None else graph.es[time],
        directed=graph.is_directed(),
        parallel=True,
    )
    sides = graph.vs["type"] if "type" in graph.vs.attributes() else [None]
    if reading.get("bipartite") and None in sides:
        is_bipartite, sides = graph.is_bipartite(return_types=True)
        if not is_bipartite:
            raise ValueError("the graph has a cycle of odd length, so it doesn't have two sides")
    return _with_sides(listing, sides, reading)


def _with_sides(listing: Listing, sides: list[Any], reading: dict[str, Any]) -> Listing:
    """Declares the nodes. If `sides` are 0 and 1 and every edge joins them, each edge starts on the first."""
    listing.firsts = np.arange(len(listing.nodes), dtype=np.uint32)
    if reading.get("bipartite") is False or not all(isinstance(side, int | np.integer | np.bool_) for side in sides):
        return listing
    is_second = np.array(sides, bool)
    is_reversed = is_second[listing.sources]
    if set(sides) != {0, 1} or (is_reversed == is_second[listing.targets]).any():
        return listing
    if listing.directed and is_reversed.any():
        # Turning these edges would change the graph. Its shape still shows its sides.
        return listing
    listing.sources, listing.targets = (
        np.where(is_reversed, listing.targets, listing.sources),
        np.where(is_reversed, listing.sources, listing.targets),
    )
    listing.firsts, listing.seconds, listing.two_sided = listing.firsts[~is_second], listing.firsts[is_second], True
    return listing


def _is_square(array: NDArray[Any]) -> bool:
    if array.ndim != 2:
        raise ValueError(f"an array of edges has two dimensions, not {array.ndim}")
    if array.shape in [(2, 2), (2, 3), (3, 3)]:
        raise ValueError(f"an array of shape {array.shape} can be read in two ways; pass a list of edges")
    return bool(array.shape[0] == array.shape[1])


def _of_matrix(matrix: Any, reading: dict[str, Any]) -> Listing:
    _chosen_attributes([], reading)
    if matrix.ndim != 2:
        raise ValueError(f"a matrix has two dimensions, not {matrix.ndim}")
    if is_sparse(matrix):
        # Repeated entries add up, as they do for SciPy, in a copy.
        entries = matrix.tocsr(copy=matrix.format == "csr" and not matrix.has_canonical_format)
        entries.sum_duplicates()
        entries = entries.tocoo(copy=False)
        rows, columns, values = entries.row, entries.col, entries.data
    else:
        rows, columns = np.nonzero(matrix)
        values = np.asarray(matrix)[rows, columns]
    if not values.all():
        rows, columns, values = rows[values != 0], columns[values != 0], values[values != 0]
    height, width = matrix.shape
    return Listing(
        list(range(max(height, width))),
        rows,
        columns,
        weights=None if "min_weight" not in reading and (values == 1).all() else values,
        firsts=np.arange(height),
        seconds=np.arange(width),
        two_sided=height != width,
        is_nameless=True,
    )


def _of_array(array: NDArray[Any], reading: dict[str, Any]) -> Listing:
    if array.shape[0] == 2:
        array = array.T
    if array.shape[1] not in (2, 3):
        raise ValueError(f"an array of edges has two ends and perhaps a weight in each row, not {array.shape[1]} items")
    listing = _of_columns(pd.DataFrame(array), reading)
    if array.dtype.kind in "iuf":
        # Numbers count the rows of the caller's other arrays.
        listing.order = np.argsort(listing.nodes)
    return listing


def _of_pairs(edges: list[Any], reading: dict[str, Any]) -> Listing:
    if not all(isinstance(edge, tuple | list) for edge in edges) or {len(edge) for edge in edges} not in ({2}, {3}):
        raise ValueError("a list of edges holds either (source, target) or (source, target, weight), and isn't empty")
    return _of_columns(pd.DataFrame(edges, dtype=object), reading)


def _of_columns(table: pd.DataFrame, reading: dict[str, Any]) -> Listing:
    """The ends come first, and a third column holds the weights."""
    return _of_table(table.set_axis(["source", "target", "weight"][: table.shape[1]], axis=1), reading)


def _is_adjacency(table: pd.DataFrame) -> bool:
    """From a CSV file, the same nodes are numbers in the index and texts in the header."""
    return len(table) == table.shape[1] and bool(table.index.astype(str).equals(table.columns.astype(str)))


def _of_table(table: pd.DataFrame, reading: dict[str, Any]) -> Listing:
    if table.empty:
        return Listing([], [], [])
    if len(table) > 3 and _is_adjacency(table) and "columns" not in reading:
        listing = _of_matrix(table.to_numpy(), reading)
        listing.nodes, listing.is_nameless = table.index.tolist(), False
        return listing
    has_header = not table.columns.equals(pd.RangeIndex(table.shape[1])) or any(
        name in reading for name in ["columns", "weight_column", "time_column"]
    )
    sample = table.head(_SAMPLE_ROWS).astype(object)
    cells = sample.where(sample.notna(), "").to_numpy().tolist()
    found, remark = _native.edge_columns(
        [str(name) for name in table.columns] if has_header else [],
        [[str(cell) for cell in row] for row in cells],
        to_json(reading),
    )
    if remark:
        warn(remark)
    columns = json.loads(found)
    weights, times, kinds = (
        None if columns[name] is None else table.iloc[:, columns[name]] for name in ["weight", "time", "direction"]
    )
    nodes, sources, targets = _numbered(*(table.iloc[:, end] for end in columns["ends"]))
    two_way = None if kinds is None else np.array(kinds.astype(str).str.lower() != "directed", bool)
    return Listing(
        nodes,
        sources,
        targets,
        weights,
        times,
        two_way,
        directed=two_way is not None and not two_way.all(),
        two_sided=columns["two_sided"],
        order=_by_first_appearance(len(nodes), sources, targets),
    )


def _numbered(sources: pd.Series, targets: pd.Series) -> tuple[list[Any], Any, Any]:
    """The distinct nodes, and the position among them of each source and each target."""
    if all(isinstance(end.dtype, np.dtype) and end.dtype.kind in "iu" for end in [sources, targets]):
        ends = [sources.to_numpy(), targets.to_numpy()]
        if min(map(np.min, ends)) >= 0 and (highest := max(map(np.max, ends))) < 2 * len(sources):
            # Small numbers need no hashing.
            is_node = np.zeros(int(highest) + 1, bool)
            is_node[ends[0]] = is_node[ends[1]] = True
            position = np.cumsum(is_node, dtype=np.uint32) - np.uint32(1)
            return np.flatnonzero(is_node).tolist(), position[ends[0]], position[ends[1]]
    (source_codes, firsts), (target_codes, seconds) = _factorised(sources), _factorised(targets)
    if len(source_codes) and min(source_codes.min(), target_codes.min()) < 0:
        row = np.flatnonzero((source_codes < 0) | (target_codes < 0))[0]
        raise ValueError(f"an edge needs two nodes, but the one at position {row} lacks one")
    if firsts.dtype != seconds.dtype:
        # A list can mix its nodes' types as it likes. Whole columns of two types are a slip.
        are_numbers = [pd.api.types.is_numeric_dtype(distinct) for distinct in [firsts, seconds]]
        if sum(are_numbers) == 1 and firsts.astype(str).isin(seconds.astype(str)).any():
            raise ValueError("the edges' ends are numbers in one column and texts in the other; give both one type")
        firsts, seconds = firsts.astype(object), seconds.astype(object)
    merged, nodes = pd.factorize(pd.concat([firsts, seconds]))
    merged = merged.astype(np.uint32)
    return nodes.tolist(), merged[source_codes], merged[len(firsts) :][target_codes]


def _factorised(column: pd.Series) -> tuple[Any, pd.Series]:
    codes, distinct = pd.factorize(column)
    distinct = pd.Series(distinct.astype(distinct.categories.dtype) if hasattr(distinct, "categories") else distinct)
    # A column of whole numbers turns into floats at a gap, or beside weights.
    is_whole = distinct.dtype.kind == "f" and (distinct % 1 == 0).all() and (distinct.abs() <= 2**53).all()
    return codes, distinct.astype(np.int64) if is_whole else distinct


def _by_first_appearance(count: int, sources: Any, targets: Any) -> Any:
    first, rows = np.full(count, 2 * len(sources)), np.arange(0, 2 * len(sources), 2)
    np.minimum.at(first, sources, rows)
    np.minimum.at(first, targets, rows + 1)
    return np.argsort(first)
