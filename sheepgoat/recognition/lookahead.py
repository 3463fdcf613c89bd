"""A phone loop over the whole utterance: its best path, and the look-ahead and long steps that speed the search."""

import numba
import numpy as np

from sheepgoat.recognition.model import AcousticModel

_MOST_COST = 8000
_STAY_ADVANCE_SKIP = (0.35, 0.65, 0.003)


def phone_loop(model: AcousticModel, costs: np.ndarray) -> np.ndarray:
    """How far the best free phone string through each state lies behind the best one, `(frames, phones × states)`."""
    senones = model.phones.senones[: len(model.phones.names)]
    return _detours(np.ascontiguousarray(costs[senones.ravel()].T), senones.shape[1])


def loop_senones(model: AcousticModel, detours: np.ndarray) -> np.ndarray:
    """The phone loop's best path as context-free senones, `(frames,)`."""
    return model.phones.senones.ravel()[detours.argmin(axis=1)]


def search_steps(model: AcousticModel, detours: np.ndarray, stride: int) -> np.ndarray:
    """The frames that bound the search's steps, `(steps + 1,)`: the loop's phones, in parts of about `stride` frames.

    Words can only meet at these frames. Steps of a fixed length would often miss the true place, which costs errors.
    """
    phones = detours.argmin(axis=1) // model.phones.senones.shape[1]
    edges = np.flatnonzero(np.diff(phones, prepend=-1, append=-1))
    reached = np.append(0, np.cumsum(np.maximum((np.diff(edges) + stride // 2) // stride, 1)))
    return (np.interp(np.arange(reached[-1] + 1), reached, edges) + 1e-6).astype(np.int64)


def step_transitions(model: AcousticModel, stride: int) -> np.ndarray:
    """Transition weights `(matrices, states, states + 1)`. Long steps may skip a state, so that short phones fit."""
    if stride == 1:
        return np.exp(model.log_transitions)
    states = model.log_transitions.shape[1]
    longer = sum(weight * np.eye(states, states + 1, ahead) for ahead, weight in enumerate(_STAY_ADVANCE_SKIP))
    return np.broadcast_to(longer, model.log_transitions.shape)


def search_costs(
    model: AcousticModel, costs: np.ndarray, detours: np.ndarray, allowance: int, bounds: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` `(steps, senones)` with the costs between `bounds`, plus a state's detour beyond `allowance`.

    PocketSphinx's own look-ahead sees five frames; this one sees the whole utterance. It steers the search only: the
    lattice is then rescored with the plain costs.
    """
    least = np.minimum.reduceat(detours[: bounds[-1]], bounds[:-1])
    penalties = np.ascontiguousarray(np.clip(least - allowance, 0, _MOST_COST).T, np.int16)
    _penalise(costs, costs.min(axis=0), penalties, model.phones.senone_state, bounds, out)


@numba.njit(cache=True)
def _detours(costs: np.ndarray, states: int) -> np.ndarray:
    frames, count = costs.shape
    forward, backward = np.zeros((frames, count), np.int32), np.zeros((frames, count), np.int32)
    for state in range(count):
        forward[0, state] = costs[0, state]
    for t in range(1, frames):
        leaving = forward[t - 1, states - 1 :: states].min()
        for state in range(count):
            arriving = forward[t - 1, state - 1] if state % states else leaving
            forward[t, state] = costs[t, state] + min(forward[t - 1, state], arriving)
    ahead = np.empty(count, np.int32)
    for t in range(frames - 1, 0, -1):
        for state in range(count):
            ahead[state] = backward[t, state] + costs[t, state]
        entering = ahead[::states].min()
        for state in range(count):
            backward[t - 1, state] = min(ahead[state], ahead[state + 1] if (state + 1) % states else entering)
    best = forward[-1].min()
    for t in range(frames):
        for state in range(count):
            forward[t, state] += backward[t, state] - best
    return forward


@numba.njit(cache=True)
def _penalise(
    costs: np.ndarray, lowest: np.ndarray, penalties: np.ndarray, state: np.ndarray, bounds: np.ndarray, out: np.ndarray
) -> None:
    for first in range(0, len(costs), 32):  # 32 senones fill a cache line of the result
        for step in range(len(out)):
            for senone in range(first, min(first + 32, len(costs))):
                total = np.int64(penalties[state[senone], step])
                for t in range(bounds[step], bounds[step + 1]):
                    total += costs[senone, t] - lowest[t]
                out[step, senone] = min(total, _MOST_COST)
