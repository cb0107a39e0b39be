"""Every tuning constant of the estimator, each under its reason.

`make tuning` halves and doubles each one, and Chapter 12 tabulates the effects.
"""

#: Past rows that predict a column. Three capture inertia, wandering and a damped cycle.
LAGS = 3
#: No row may exceed this many times the typical size, lest a crisis outvote the rest.
LOUDEST_ROW = 1.5
#: Noise added to each column, as a share of the median eigenvalue, since a gain may be 0.
RIDGE = 0.01

#: Degree of the polynomial that stands for the filter. A notch needs several bends.
CURVE_DEGREE = 8
#: Penalty on its bending, which keeps it tame where eigenvalues are scarce.
CURVE_PENALTY = 0.2
#: Links expected of a node before any data is seen. With too few, faint edges are given up.
PRIOR_DEGREE = 20
#: Relative error always allowed for, in an edge's weight and in a column's scale.
LEAST_ERROR = 0.05
#: Weight that a noisy sensor's edges are taken to have, until its noise is fitted.
FAINT_EDGE = 0.5
#: A driver costs this many times n log m nats. Cheaper ones displace faint graphs.
DRIVER_CHARGE = 1.0
#: The most hidden drivers, and the most seasons. More are hard to tell from a dense graph.
MOST_DRIVERS = 8

#: With fewer samples than this for each node, small eigenvalues are mostly sampling error.
AMPLE_SAMPLES = 10
#: Relative error assumed at the start, in the edges, their weights and the sensors' noise.
FIRST_DOUBT = 0.2
#: Share of each round's change that is taken. All of it can start an oscillation.
STEP = 0.75
#: Largest factor by which one round changes a scale or a level, as the expansion is only local.
LARGEST_STEP = 2.0
#: Rounds that every candidate gets. A winner gets up to the square of this many more.
ROUNDS = 4

#: Intervals take the noise variance to be this many times larger, since its prior was fitted too.
CAUTION = 2.0
#: A fit is good up to this misfit, and usable up to its square. Noise alone gives about 1.
MOST_MISFIT = 1.1
#: Share of the nodes that sure edges must join. The centrality of scattered pieces is a toss-up.
LEAST_JOINED = 0.5
#: A graph with more clustering than this may be the two-step walks of a sparser one.
MOST_CLUSTERING = 0.75
#: A ranking is pinned down if plausible graphs' rankings correlate with it at least this well.
LEAST_AGREEMENT = 0.9
