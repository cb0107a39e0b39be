"""Find the cells that are no measurements: fillers, which stand in for gaps, and wild cells.

A filler is known by its pattern, whatever its value:

- a run of one value, or along one straight line, that is far longer than the column's other runs;
- readings that are carried forward far more often than in the other columns;
- a value far commoner than its neighbours;
- a whole row of a value that is rare elsewhere;
- a lowest or highest value whose rows another column picks out, as for a skipped question.

Zeros of rainfall or counts fit none of these, and stay.
"""

import numpy as np
import pandas as pd

from .gaps import LEAST_EVIDENCE, energy, quantile

#: Times the distance from the median that holds 90% of a column: 16 deviations if it is normal.
WILD = 10
#: A run or a count must be this many times what the rest of its column leads one to expect.
EXCESS = 3
#: Scattered copies of a value are let be if they disturb less than this share of the variance.
#: Prices that did not move, and answers heaped on round numbers, are then safe.
HARMLESS = 0.2
#: A value marks a skipped question if it correlates this much better than the answers do,
#: beyond what chance explains.
GATED = 0.3
#: One cell has no pattern, so these customary marks for a gap are known by their value.
CODES = (-999, -9999, -99999)


def find_bad_cells(values: np.ndarray, real_zeros: bool) -> tuple[np.ndarray, np.ndarray]:
    """Mark the fillers and the wild cells of a table, samples × columns, with NaN in its gaps."""
    filler, wild = values <= max(CODES), np.zeros_like(values, dtype=bool)
    filler[filler] = np.isin(values[filler], CODES)
    if not real_zeros:
        rows = _filled_rows(values)
        filler[rows] = ~np.isnan(values[rows])
    usable = {i: ~np.isnan(values[:, i]) & ~filler[:, i] for i in _worth_a_look(values)}
    columns = {i: values[:, i][rows] for i, rows in usable.items() if rows.any()}
    if not columns:
        return filler, wild

    habits = np.zeros((values.shape[1], 3))  # longest run, share of zeros, share of repeats
    for i, cells in columns.items():
        lengths = _runs(cells)[1]
        habits[i] = lengths.max(), np.mean(cells == 0), 1 - len(lengths) / len(cells)
    usual_run, usual_zeros, usual_repeats = np.median(habits, axis=0)
    for i, cells in columns.items():
        filled = _stuck(cells, usual_run, values.size)
        filled[~filled] = _heaped(cells[~filled], usual_zeros)
        filled |= _interpolated(cells, values.size)
        if real_zeros:
            filled &= cells != 0
        elif habits[i, 2] > usual_repeats + HARMLESS:
            filled |= _carried_forward(cells)
        filler[:, i][usable[i]] = filled
        wild[:, i][usable[i] & ~filler[:, i]] = _wild(cells[~filled])
    if not real_zeros and len(columns) < len(values):
        filler[:, list(columns)] |= _skipped(np.where(filler, np.nan, values)[:, list(columns)])
    # A wild value that makes up many of the wild cells is a code. Rounded bursts only tie at times.
    _, kind, counts = np.unique(values[wild], return_inverse=True, return_counts=True)
    filler[wild] = counts[kind] > 1 + HARMLESS * len(kind)
    return filler, wild & ~filler


def _worth_a_look(values: np.ndarray) -> np.ndarray:
    """Pass over the columns that have no gap, run, common value or far-flung cell, for speed."""
    ordered = np.sort(values[:: len(values) // 500 + 1], axis=0)
    tie, tail = len(ordered) // 50 + 1, len(ordered) // 10
    tame = np.ptp(values, axis=0) < WILD / 2.5 * (ordered[-1 - tail] - ordered[tail])
    tied = (ordered[tie:] == ordered[:-tie]).any(axis=0)
    tied |= (ordered[0] == ordered[2]) | (ordered[-1] == ordered[-3])
    same, steps = values[1:] == values[:-1], _steps(values[::4])
    straight = steps[1:] == steps[:-1]
    runs = (same[1:] & same[:-1]).any(axis=0) | (straight[1:] & straight[:-1]).any(axis=0)
    repeats = same.sum(axis=0, dtype=np.int32) > HARMLESS * len(same)
    return np.flatnonzero(~tame | tied | runs | repeats)


def _filled_rows(values: np.ndarray) -> np.ndarray:
    """Find the rows that hold one value throughout, if that value is rare in the other rows."""
    rows = np.flatnonzero(~(np.abs(values[:, 0] - values[:, -1]) > 0))  # equal ends, or a gap
    level, width = np.fmax.reduce(values[rows], axis=1), np.sum(~np.isnan(values[rows]), axis=1)
    flat = (level == np.fmin.reduce(values[rows], axis=1)) & (width > 2)
    if not 0 < flat.sum() < len(values):
        return rows[:0]
    others = np.delete(values, rows[flat], axis=0)
    floor, (near, median) = np.nanmin(values), pd.DataFrame(others).quantile([0.1, 0.5]).to_numpy()
    if np.mean(near - floor < (median - floor) / 2) > 1 / 2:  # such as a day that is dry everywhere
        flat &= level > floor
    others = np.sort(others, axis=None)
    share = (others.searchsorted(level, "right") - others.searchsorted(level)) / len(others)
    return rows[flat & (share < HARMLESS / 2) & (share ** (width - 1.0) * len(values) ** 2 < 1)]


def _skipped(values: np.ndarray) -> np.ndarray:
    """Mark an end of a scale that follows some other column far better than the scale does.

    An end that most columns reach together is an event, such as a dry day. One that follows its
    own last row is a season.
    """
    seen, marked = ~np.isnan(values), np.zeros(values.shape, dtype=bool)
    chance = 2 * np.sqrt(np.log(values.shape[1]) / len(values))
    for end in (values == np.fmin.reduce(values), values == np.fmax.reduce(values)):
        if end.sum(axis=0).max() > LEAST_EVIDENCE:
            others, ends, rest = _unit(values, seen), _unit(end, seen), _unit(values, seen & ~end)
            excess = np.abs(ends.T @ others) - np.abs(rest.T @ others) - np.eye(values.shape[1])
            gated = excess.max(axis=1) - np.sum(ends[1:] * ends[:-1], axis=0) > GATED + chance
            gated &= rest.any(axis=0) & (end.sum(axis=0) > LEAST_EVIDENCE)
            marked |= end & gated & (gated.mean() < 1 / 2)
    return marked


def _unit(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    mean = np.sum(values, axis=0, where=seen) / seen.sum(axis=0).clip(min=1)
    centred = np.where(seen, values - mean, 0)
    return centred / np.sqrt(energy(centred) + 1e-300)


def _steps(cells: np.ndarray) -> np.ndarray:
    """Return the changes from row to row, to so few digits that equal ones compare as equal."""
    with np.errstate(over="ignore"):  # a filler may be the largest float
        return (cells[1:] - cells[:-1]).astype(np.float32)


def _runs(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the value and the length of each run of equal cells."""
    starts = np.flatnonzero(np.concatenate([[True], cells[1:] != cells[:-1], [True]]))
    return cells[starts[:-1]], starts[1:] - starts[:-1]


def _stuck(cells: np.ndarray, usual_run: float, size: int) -> np.ndarray:
    """Mark the runs that are far too long for the geometric law that the other runs follow."""
    levels, lengths = _runs(cells)
    if lengths.max() <= EXCESS + 1 or len(lengths) <= 2 * LEAST_EVIDENCE:
        return np.zeros(len(cells), dtype=bool)  # no run can be too long, or events are rare
    _, kind, counts = np.unique(levels, return_inverse=True, return_counts=True)
    logs = np.log(lengths)
    # The other runs of the same value set the typical length, with the column's as one more.
    typical = (np.bincount(kind, logs)[kind] - logs + logs.mean()) / counts[kind]
    repeat = (1 - np.exp(-typical)).clip(min=1 / lengths.sum())
    unlikely = -(lengths - 1) * np.log(repeat) > EXCESS * np.log(size)
    # A column may rest on its floor or ceiling for a whole season, but then the others do too.
    recurs = np.bincount(kind, lengths)[kind] > (1 + HARMLESS) * lengths
    resting = ((kind == 0) | (kind == kind.max())) & recurs & (lengths < EXCESS * usual_run)
    return np.repeat(unlikely & ~resting, lengths)


def _interpolated(cells: np.ndarray, size: int) -> np.ndarray:
    """Mark the cells inside a long run of equal steps, such as linear interpolation leaves."""
    steps = _steps(np.concatenate([cells[:1], cells]))
    straight = _stuck(steps, 0, size) & (steps != 0)
    return straight & np.append(straight[1:], False)


def _carried_forward(cells: np.ndarray) -> np.ndarray:
    """Mark the repeats in a column whose scale is too fine for it to repeat by chance."""
    levels, lengths = _runs(cells)
    distinct, kind, counts = np.unique(levels, return_inverse=True, return_counts=True)
    fine = len(distinct) > LEAST_EVIDENCE and (
        np.median(np.abs(np.diff(levels))) > WILD * np.diff(distinct).min()
    )
    # A value to which the column keeps coming back, such as zero, is judged by its count.
    uncommon = np.repeat(counts[kind] < len(levels) / 10, lengths)
    return fine & uncommon & (np.diff(cells, prepend=np.nan) == 0)


def _heaped(cells: np.ndarray, usual_zeros: float) -> np.ndarray:
    """Mark the copies of any value that is far commoner than the values around it."""
    levels, counts = _runs(np.sort(cells))
    floor, ceiling, mode = 0, len(levels) - 1, int(counts.argmax())
    for place in (floor, ceiling, mode):
        if len(levels) < 3 or counts[place] == 1:
            continue
        level, heap = levels[place], cells == levels[place]
        rest, others = cells[~heap], levels != level
        harm = counts[place] / len(cells) * (1 + (level - rest.mean()) ** 2 / rest.var())
        if level == 0:  # zeros that most columns share are events that did not happen
            harm = harm - usual_zeros if usual_zeros < 1 / 2 else 0
        if harm <= HARMLESS:
            continue
        nearest, near, median = quantile(np.abs(rest - level), [0, 0.1, 0.5])
        around = median / 2 + np.diff(levels[others]).min()
        neighbours = counts[others & (np.abs(levels - level) <= around)].max(initial=0)
        # A floor or ceiling that other values approach is real. So is a step of a coarse scale.
        real = near <= around if place in (floor, ceiling) else nearest > median / 5
        if counts[place] > 2 * EXCESS * neighbours + 1 and not real:
            heap[~heap] = _heaped(rest, usual_zeros)
            return heap
    return np.zeros(len(cells), dtype=bool)


def _wild(cells: np.ndarray) -> np.ndarray:
    # In a column of rare events most values are equal, so measure among those that differ.
    distance = np.abs(cells - quantile(cells, 0.5))
    differing = np.sort(distance[distance > 0]) if distance.any() else distance
    return distance > WILD * differing[int(0.9 * (len(differing) - 1))]
