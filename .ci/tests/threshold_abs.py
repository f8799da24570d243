"""The control law of examples/modelica/Abs.mo, in SI units."""

PERIOD_S = 0.0025
WHEELS = ["fl", "fr", "rl", "rr"]


class ThresholdAbs:
    def __init__(self):
        self.smooth = [0.0] * 4
        self.speed = 0.0
        self.active = False

    def step(self, wheels, ax, master_pa, threshold):
        """Returns the openings of the inlets and of the outlets."""
        braking = master_pa > 3e5
        self.speed = self.speed + ax * PERIOD_S if braking else self.smooth[2]
        pairs = list(zip(wheels, self.smooth))
        excess = [(1 - threshold) * self.speed - (v + 4 * (v - s)) for v, s in pairs]
        self.smooth = [s + 0.25 * (v - s) for v, s in pairs]
        self.active = bool(
            braking and self.speed > 2 and (self.active or max(excess) > 0)
        )
        if not self.active:
            return [1.0] * 4, [0.0] * 4
        return ([min(1, max(0, gain * e)) for e in excess] for gain in (-0.1, 0.4))
