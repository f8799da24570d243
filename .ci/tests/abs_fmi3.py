"""For PythonFMU3, with arrays and a declared unit."""

import numpy as np
from pythonfmu3 import Boolean, DefaultExperiment, Dimension, Float64, Fmi3Slave, Unit
from pythonfmu3 import Fmi3Causality as Causality
from pythonfmu3 import Fmi3Variability as Variability
from threshold_abs import PERIOD_S, ThresholdAbs


class AbsFmi3(Fmi3Slave):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.default_experiment = DefaultExperiment(step_size=PERIOD_S)
        self.law = ThresholdAbs()
        self.register_units([Unit(name="Pa", kg=1, m=-1, s=-2)])
        four = {"dimensions": [Dimension(start="4")]}
        self.add(Float64, "time", 0.0, Causality.independent)
        self.add(
            Float64,
            "slip_threshold",
            0.1,
            Causality.parameter,
            variability=Variability.fixed,
        )
        self.add(Float64, "wheel_speed_mps", np.zeros(4), Causality.input, **four)
        self.add(Float64, "ax_mps2", 0.0, Causality.input)
        self.add(Float64, "master", 0.0, Causality.input, unit="Pa")
        self.add(Float64, "inlet", np.ones(4), Causality.output, **four)
        self.add(Float64, "outlet", np.zeros(4), Causality.output, **four)
        self.add(Float64, "speed_mps", 0.0, Causality.output)
        self.add(
            Boolean,
            "pump_on",
            False,
            Causality.output,
            variability=Variability.discrete,
        )

    def add(self, kind, name, start, causality, **more):
        setattr(self, name, start)
        self.register_variable(kind(name, causality=causality, **more))

    def do_step(self, current_time, step_size):
        openings = self.law.step(
            self.wheel_speed_mps, self.ax_mps2, self.master, self.slip_threshold
        )
        self.inlet, self.outlet = (np.array(each, dtype=float) for each in openings)
        self.speed_mps, self.pump_on = self.law.speed, self.law.active
        return True
