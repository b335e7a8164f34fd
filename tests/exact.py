"""A panel's posterior by brute force, sharing no code with ermodel."""

from itertools import product

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss
from numpy.polynomial.legendre import leggauss
from scipy.optimize import minimize
from scipy.special import ndtr, softmax


class Exact:
    """The default model on a product of Gauss-Legendre rules, with dense covariance matrices."""

    def __init__(self, votes, bounds, points=14):
        self.labels = sorted(set(votes["proposal"]))
        columns = [name for name in ("proposal", "assessor", "panel") if name in votes]
        blocks = [pd.get_dummies(votes[name]).to_numpy(float) for name in columns]
        self.x, self.sizes = np.hstack(blocks), [block.shape[1] for block in blocks]
        self.y = votes["grade"].to_numpy() - votes.groupby("proposal")["grade"].mean().mean()
        self.xx, self.xy, self.least = self.x.T @ self.x, self.x.T @ self.y, bounds.leniency / 5
        whole = [(bounds.floor, bounds.sigma), *[(0, bounds.tau_proposal)] * len(blocks)]
        # Nodes are even in log(spread + 0.1), within a box that a rough pass has found.
        boxes = np.log(np.add(whole, 0.1))
        for count in (8, 8, points):
            unit, unit_weights = leggauss(count)
            axes = [low + (unit + 1) / 2 * (high - low) for low, high in boxes]
            grid = np.array(list(product(*axes)))
            heights = np.array([self.solve(np.exp(point) - 0.1)[0] for point in grid])
            heights += grid.sum(axis=1)
            found = grid[heights > heights.max() - 16]
            for box, axis, own in zip(boxes, axes, found.T, strict=True):
                edges = np.array([box[0], *axis, box[1]])
                box[:] = edges[edges < own.min()].max(), edges[edges > own.max()].min()
        weights = softmax(heights + np.log(list(product(*[unit_weights] * len(axes)))).sum(axis=1))
        self.spreads, self.weights = np.exp(grid[weights > 1e-8]) - 0.1, weights[weights > 1e-8]
        self.weights /= self.weights.sum()

    def solve(self, spreads):
        """The log likelihood, and the precision of all the effects."""
        noise, *others = spreads**2
        others[1] += self.least**2
        prior = np.repeat(others, self.sizes)
        precision = self.xx / noise + np.diag(1 / prior)
        factor = np.linalg.cholesky(
            np.block(
                [[precision, self.xy[:, None] / noise], [self.xy / noise, self.y @ self.y / noise]]
            )
        )
        diagonal = np.diag(factor)
        deviance = len(self.y) * np.log(noise) + np.log(prior).sum() + diagonal[-1] ** 2
        return -deviance / 2 - np.log(diagonal[:-1]).sum(), precision

    def normals(self):
        """The mean and covariance of the proposals' effects at each node."""
        size = len(self.labels)
        for spreads in self.spreads:
            inverse = np.linalg.inv(self.solve(spreads)[1])
            yield inverse[:size] @ self.xy / spreads[0] ** 2, inverse[:size, :size]

    def expected_ranks(self):
        total = 0
        for weight, (mean, covariance) in zip(self.weights, self.normals(), strict=True):
            total += weight * _expected_ranks(mean, covariance)
        return pd.Series(total, self.labels)

    def ranks(self, draws, rng):
        """Of independent draws, as a table with a column for each proposal."""
        counts, each = rng.multinomial(draws, self.weights), []
        for count, (mean, covariance) in zip(counts, self.normals(), strict=True):
            each.append(rng.multivariate_normal(mean, covariance, count, method="cholesky"))
        return pd.DataFrame(1 + (-np.vstack(each)).argsort().argsort(), columns=self.labels)


class ExactLarge:
    """The same for one panel of thousands, whose spreads are all well inside their bounds.

    Its rule is Gauss-Hermite's, and the assessors' effects are solved for before the proposals'.
    """

    def __init__(self, votes, bounds, points=5):
        y = votes["grade"] - votes.groupby("proposal")["grade"].mean().mean()
        self.read = pd.crosstab(votes["proposal"], votes["assessor"]).to_numpy(float)
        self.totals = [y.groupby(votes[name]).sum().to_numpy() for name in ("proposal", "assessor")]
        self.votes, self.squares, self.least = len(y), y @ y, bounds.leniency / 5
        mode = minimize(lambda x: -self.solve(x)[0], np.zeros(3), method="Nelder-Mead").x
        drops = [self.solve(mode)[0] - self.solve(mode + step)[0] for step in np.eye(3) / 100]
        unit, unit_weights = (np.array(list(product(own, repeat=3))) for own in hermegauss(points))
        self.nodes = mode + unit / 100 / np.sqrt(2 * np.array(drops))
        heights = np.array([self.solve(node)[0] for node in self.nodes])
        self.weights = softmax(heights + (np.log(unit_weights) + unit**2 / 2).sum(axis=1))

    def solve(self, log_spreads):
        """The log density; then θ as a mean, loadings on shared normals, and an SD of its own."""
        noise, quality, leniency = np.exp(2 * log_spreads) + np.array([0, 0, self.least**2])
        (proposals, assessors), read = (own / noise for own in self.totals), self.read / noise
        own = 1 / (read.sum(axis=1) + 1 / quality)
        precision = np.diag(read.sum(axis=0) + 1 / leniency) - (read.T * own) @ read
        inverse = np.linalg.inv(np.linalg.cholesky(precision))
        scores = inverse @ (assessors - (own * proposals) @ read)
        deviance = self.squares / noise - own @ proposals**2 - scores @ scores
        deviance += self.votes * np.log(noise) + np.log(quality / own).sum()
        deviance += np.log(leniency / np.diag(inverse) ** 2).sum()
        loadings = -own[:, None] * read @ inverse.T
        mean = own * proposals + loadings @ scores
        return log_spreads.sum() - deviance / 2, mean, loadings, np.sqrt(own)

    def expected_ranks(self):
        total = 0
        for weight, node in zip(self.weights, self.nodes, strict=True):
            _, mean, loadings, sd = self.solve(node)
            covariance = loadings @ loadings.T + np.diag(sd**2)
            total += weight * _expected_ranks(mean, covariance)
        return total

    def ranks(self, units, draws, rng):
        """Of independent draws, with a column for each of `units`."""
        each = []
        for count, node in zip(rng.multinomial(draws, self.weights), self.nodes, strict=True):
            _, mean, loadings, sd = self.solve(node)
            for size in np.diff([*range(0, count, 2000), count]):
                theta = mean + rng.standard_normal((size, loadings.shape[1])) @ loadings.T
                theta += sd * rng.standard_normal(theta.shape)
                each.append([1 + (theta > theta[:, [unit]]).sum(axis=1) for unit in units])
        return np.hstack(each).T


def _expected_ranks(mean, covariance):
    own = np.diag(covariance)
    spread = np.sqrt(own + own[:, None] - 2 * covariance + np.eye(len(own)))
    return 0.5 + ndtr((mean - mean[:, None]) / spread).sum(axis=1)
