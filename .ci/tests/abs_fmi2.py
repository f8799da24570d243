"""For PythonFMU. Every name is the bench's, so it needs no map."""

from pythonfmu import Boolean, DefaultExperiment, Fmi2Slave, Real
from pythonfmu import Fmi2Causality as Causality
from pythonfmu import Fmi2Variability as Variability
from threshold_abs import PERIOD_S, WHEELS, ThresholdAbs


class AbsFmi2(Fmi2Slave):
    default_experiment = DefaultExperiment(step_size=PERIOD_S)

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.law = ThresholdAbs()
        self.add(Real, "slip_threshold", 0.1, Causality.parameter, Variability.fixed)
        self.add(Real, "ax_mps2", 0.0, Causality.input)
        self.add(Real, "master_pressure_bar", 0.0, Causality.input)
        for wheel in WHEELS:
            self.add(Real, f"wheel_speed_{wheel}_mps", 0.0, Causality.input)
            self.add(Real, f"inlet_{wheel}", 1.0, Causality.output)
            self.add(Real, f"outlet_{wheel}", 0.0, Causality.output)
        self.add(Real, "speed_mps", 0.0, Causality.output)
        self.add(Boolean, "pump", False, Causality.output, Variability.discrete)

    def add(self, kind, name, start, causality, variability=None):
        setattr(self, name, start)
        self.register_variable(kind(name, causality=causality, variability=variability))

    def do_step(self, current_time, step_size):
        wheels = [getattr(self, f"wheel_speed_{wheel}_mps") for wheel in WHEELS]
        master_pa = self.master_pressure_bar * 1e5
        openings = self.law.step(wheels, self.ax_mps2, master_pa, self.slip_threshold)
        for wheel, inlet, outlet in zip(WHEELS, *openings):
            setattr(self, f"inlet_{wheel}", inlet)
            setattr(self, f"outlet_{wheel}", outlet)
        self.speed_mps, self.pump = self.law.speed, self.law.active
        return True
