model Abs "A threshold ABS in SI units, sampled every 2.5 ms"
  parameter Real slip_threshold(min = 0.01, max = 1) = 0.1 "Slip above which pressure falls";
  constant Real period(unit = "s") = 0.0025;

  input Real v[4](each unit = "m/s") "Wheel speeds: fl, fr, rl, rr";
  input Real ax(unit = "m/s2");
  input Real pMaster(unit = "Pa");

  // OpenModelica 1.26 cannot export an array of Real outputs.
  output Real inlet_fl = inlet[1], inlet_fr = inlet[2], inlet_rl = inlet[3], inlet_rr = inlet[4];
  output Real dumpFL = dump[1], dumpFR = dump[2], dumpRL = dump[3], dumpRR = dump[4];
  output Boolean abs_active(start = false, fixed = true);
  discrete Real vRef(unit = "m/s", start = 0, fixed = true) "Estimated speed of the car";
protected
  Real inlet[4] = {if abs_active then min(1, max(0, -0.1 * excess[i])) else 1 for i in 1:4};
  Real dump[4] = {if abs_active then min(1, max(0, 0.4 * excess[i])) else 0 for i in 1:4};
  discrete Real smooth[4](each start = 0, each fixed = true);
  discrete Real excess[4](each start = 0, each fixed = true) "Slip speed beyond the threshold, 40 ms ahead";
  Boolean braking(start = false, fixed = true);
algorithm
  // Each step of the bench ends on a sample, which answers the inputs of that step.
  when sample(period, period) then
    braking := pMaster > 3e5;
    vRef := if braking then vRef + ax * period else smooth[3];
    for i in 1:4 loop
      excess[i] := (1 - slip_threshold) * vRef - (v[i] + 4 * (v[i] - smooth[i]));
      smooth[i] := smooth[i] + 0.25 * (v[i] - smooth[i]);
    end for;
    abs_active := braking and vRef > 2 and (abs_active or max(excess) > 0);
  end when;
  annotation(experiment(Interval = 0.0025));
end Abs;
