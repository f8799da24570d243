<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="brakebench" tests="{{ counts.tests }}" failures="{{ counts.failures }}" errors="{{ counts.errors }}">
{%- for suite in suites %}
  {%- let counts = Counts::of(suite.cases.iter()) %}
  <testsuite name="{{ suite.id }}" tests="{{ counts.tests }}" skipped="{{ counts.skipped }}" errors="{{ counts.errors }}" failures="{{ counts.failures }}">
    <properties>
    {%- for (name, value) in suite.properties %}
      <property name="{{ name }}" value="{{ value }}"/>
    {%- endfor %}
    </properties>
  {%- for case in suite.cases %}
    <testcase name="{{ case.name }}" classname="{{ suite.id }}"{% if let Some(requirement) = case.requirement %} group="{{ requirement }}"{% endif %}>
    {%- if let Some(element) = case.element() %}
      <{{ element }} message="{{ case.message }}">{{ case.message }}
Repeat with: {{ suite.command }}</{{ element }}>
    {%- endif %}
    {%- if !case.output.is_empty() %}
      <system-out>{{ case.output }}</system-out>
    {%- endif %}
    </testcase>
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>

