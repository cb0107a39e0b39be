"""Processes that unfold in time on a graph. Each takes an adjacency matrix, a length and `rng`."""

import numpy as np
from scipy.linalg import expm, solve_continuous_lyapunov
from scipy.signal import lfilter


def scaled(A):
    return A / np.linalg.eigvalsh(A)[-1]


def unfold(step, nodes, samples):
    rows = [np.zeros(nodes)]
    for _ in range(100 + samples):
        rows.append(step(rows[-1]))
    return np.array(rows[-samples:], dtype=float)


def autoregression(M, samples, rng):
    return unfold(lambda y: M @ y + rng.normal(size=len(M)), len(M), samples)


def spillover(A, samples, rng, push=0.7):
    return autoregression(0.2 * np.eye(len(A)) + push * scaled(A), samples, rng)


def averaging(A, samples, rng):
    return autoregression(0.85 * A / A.sum(axis=1, keepdims=True), samples, rng)


def diffusion(A, samples, rng, interval=0.2):
    drift = A - np.diag(A.sum(axis=0) + 0.6)
    M, steady = expm(interval * drift), solve_continuous_lyapunov(drift, -np.eye(len(A)))
    shocks = iter(rng.multivariate_normal(0 * A[0], steady - M @ steady @ M.T, samples + 100))
    return unfold(lambda y: M @ y + next(shocks), len(A), samples)


def epidemic(A, samples, rng):
    catch = 0.9 / np.linalg.eigvalsh(A)[-1]

    def step(sick):
        return rng.random(len(A)) < np.where(sick, 0.5, 1 - 0.99 * (1 - catch) ** (A @ sick))

    return unfold(step, len(A), samples)


def outbreaks(A, samples, rng):
    M = 0.1 * np.eye(len(A)) + 0.75 * scaled(A)
    return unfold(lambda cases: rng.poisson(1 + M @ cases), len(A), samples)


def slow_driver(samples, nodes, rng):
    driver = lfilter([0.5], [1, -0.88], rng.normal(size=samples))
    return np.outer(driver, rng.uniform(0.4, 1.6, nodes))


def driven(A, samples, rng):
    return spillover(A, samples, rng) + slow_driver(samples, len(A), rng)


PROCESSES = [spillover, averaging, diffusion, epidemic, outbreaks, driven]
