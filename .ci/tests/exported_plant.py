"""An exported plant under FMPy, with its variables by name."""

import fmpy
from fmpy.simulation import instantiate_fmu


class Exported:
    def __init__(self, bench, *words):
        self.file = bench.folder / "plant.fmu"
        bench("export", *words, "--out", self.file)
        self.model = fmpy.read_model_description(self.file, validate=False)
        # Its name must survive a URI.
        self.folder = fmpy.extract(self.file, bench.folder / "un packed 100%é")
        self.period_s = float(self.model.defaultExperiment.stepSize)


class Plant:
    def __init__(self, exported, start_s=0.0, **starts):
        self.log, self.period_s = [], exported.period_s
        self.is_old = exported.model.fmiVersion == "2.0"
        self.fmu = instantiate_fmu(
            exported.folder,
            exported.model,
            logger=lambda *words: self.log.append(words[-1].decode()),
        )
        self.variables = {each.name: each for each in exported.model.modelVariables}
        self.by_type = {}
        for name, variable in self.variables.items():
            self.by_type.setdefault(variable.type, {})[name] = variable.valueReference
        self.start(start_s, **starts)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.fmu.freeInstance()

    def start(self, start_s=0.0, stop_s=None, **starts):
        self.write(starts)
        times = {"startTime": start_s, "stopTime": stop_s}
        if self.is_old:
            self.fmu.setupExperiment(**times)
        self.fmu.enterInitializationMode(**({} if self.is_old else times))
        self.fmu.exitInitializationMode()

    def read(self):
        row = {}
        for kind, references in self.by_type.items():
            values = getattr(self.fmu, "get" + kind)(list(references.values()))
            row.update(zip(references, values))
        return row

    def write(self, values):
        for name, value in values.items():
            variable = self.variables[name]
            getattr(self.fmu, "set" + variable.type)([variable.valueReference], [value])

    def step(self, step_s=None, inputs=None):
        """Returns all values after the step."""
        self.write(inputs or {})
        (time_s,) = (self.fmu.getReal if self.is_old else self.fmu.getFloat64)([0])
        self.returned = self.fmu.doStep(time_s, step_s or self.period_s)
        return self.read()

    def state_call(self, verb, *arguments):
        if self.is_old and verb == "deserialize":
            verb = "deSerialize"
        noun = "FMUstate" if self.is_old else "FMUState"
        return getattr(self.fmu, verb + noun)(*arguments)
