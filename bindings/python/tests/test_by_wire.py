"""A controller that commands torques."""

import brakebench as bb
import pytest


def test_torques_become_the_clamp_forces_that_the_controller_reads(tmp_path):
    scenario = tmp_path / "wire.toml"
    scenario.write_text(
        "duration_s = 1\nactuator.kind = 'electromechanical'\ndriver.brake_bar = 41\n"
        "sensors = { preset = 'ideal', optional = 'wheel-direction' }"
    )
    rig = bb.Rig(str(scenario), commands="torques")
    for _ in range(100):
        outputs = bb.Outputs(rig.inputs)
        outputs.brake_torque_nm[0] = rig.inputs.brake_request_nm[0] / 2
        rig.step(outputs)
    # 40 bar beyond the threshold, at 200 and 100 N for each.
    assert rig.inputs.clamp_force_n == pytest.approx((4000, 8000, 4000, 4000), rel=1e-3)
    assert rig.inputs.wheel_direction == (1, 1, 1, 1)
