<?xml version="1.0" encoding="UTF-8"?>
{%- let all = report.shares() %}
<coverage line-rate="{{ self::rate(all[0]) }}" branch-rate="{{ self::rate(all[1]) }}" lines-covered="{{ all[0][0] }}" lines-valid="{{ all[0][1] }}" branches-covered="{{ all[1][0] }}" branches-valid="{{ all[1][1] }}" complexity="0" version="brakebench {{ BENCH_VERSION }}" timestamp="0">
<sources><source>.</source></sources>
<packages><package name="controller" line-rate="{{ self::rate(all[0]) }}" branch-rate="{{ self::rate(all[1]) }}" complexity="0"><classes>
{%- for (name, file) in report.files %}
{%- let own = file.shares() %}
<class name="{{ name }}" filename="{{ name }}" line-rate="{{ self::rate(own[0]) }}" branch-rate="{{ self::rate(own[1]) }}" complexity="0"><methods/><lines>
{%- for (number, line) in file.lines %}
<line number="{{ number }}" hits="{{ line.count }}" branch="{{ !line.branches.is_empty() }}"
{%- if !line.branches.is_empty() %} condition-coverage="{{ 100 * line.taken() / line.branches.len() }}% ({{ line.taken() }}/{{ line.branches.len() }})"{% endif %}/>
{%- endfor %}
</lines></class>
{%- endfor %}
</classes></package></packages>
</coverage>
