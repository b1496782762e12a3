"""The examples of Cartesian grids agree with plain serial versions."""

import itertools

from .support import EXAMPLES, Scenario


def mean_temperature(side, steps):
    plate = [[100.0 if row == 0 else 0.0] * (side + 2) for row in range(side + 2)]
    cells = list(itertools.product(range(1, side + 1), repeat=2))
    for _ in range(steps):
        old = [row[:] for row in plate]
        for row, column in cells:
            plate[row][column] = (old[row - 1][column] + old[row + 1][column]
                                  + old[row][column - 1] + old[row][column + 1]) / 4
    return sum(plate[row][column] for row, column in cells) / side**2


class TopologyExamples(Scenario):
    def test_heat(self):
        program = self.compile(EXAMPLES / "heat.c")
        expected = f"After 40 steps the mean temperature is {mean_temperature(11, 40):.6f}.\n"
        for ranks in (1, 6):
            self.assertEqual(self.job_output("-n", ranks, program, 11, 40), expected)

    def test_lines(self):
        dims = (3, 2, 2)
        points = list(itertools.product(*map(range, dims)))
        expected = ["The grid is 3 x 2 x 2."]
        for start, axis in itertools.product(points, range(3)):
            if start[axis] == 0:
                line = [(*start[:axis], step, *start[axis + 1:]) for step in range(dims[axis])]
                total = sum(map(points.index, line))
                expected.append(f"The ranks along {'xyz'[axis]} from {start} add up to {total}.")
        output = self.job_output("-n", 12, self.compile(EXAMPLES / "lines.c"))
        self.assertCountEqual(output.splitlines(), expected)
