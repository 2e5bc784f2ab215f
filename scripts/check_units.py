"""Checks the units of a built aicl against pint, with exact fractions.

usage: check_units.py AICL

Each pair of units gives two amounts that pint finds equal and two that it does
not. Units that pint cannot convert must compare as neither.
"""

import itertools
import json
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

import pint

UNITS = """
nm um mm cm m km in ft yd mi ug mcg mg g kg t oz lb ns us ms s min h d day wk week Hz kHz MHz GHz
bit B kB KB MB GB TB PB KiB MiB GiB TiB PiB bps kbps Mbps Gbps mL ml L l J kJ Wh kWh MWh W kW MW C F K
km/h mi/h ft/s m/s^2 in/min^2 m^2 yd^2 MiB/s GB/day kWh/day lb/in^2 g/cm^2 mg/mL oz/L
"""
PINT_NAMES = {
    "C": "degC", "F": "degF", "KB": "kB", "wk": "week", "ft": "foot",
    "bps": "bit/s", "kbps": "kbit/s", "Mbps": "Mbit/s", "Gbps": "Gbit/s",
}  # fmt: skip
RULE = """
(action pair :args [(left any) (right any)])
(rule equal :on (pair $left $right) :must (= $left $right))
"""

registry: pint.UnitRegistry[Any] = pint.UnitRegistry(non_int_type=Fraction)


def in_pint(amount: int, unit: str, wanted: str) -> Fraction | None:
    """Returns amount in the wanted unit, or None if the two do not convert."""
    source, target = (registry.Unit(PINT_NAMES.get(u, u)) for u in (unit, wanted))
    # Dimensions would not do: to pint a bit has none, so it would take bps for Hz.
    if registry.get_root_units(source)[1] != registry.get_root_units(target)[1]:
        return None
    return Fraction(registry.Quantity(Fraction(amount), source).to(target).magnitude)


def cases(left: str, right: str) -> list[tuple[str, str | None]]:
    """Returns forms, each with the finding that it must give. Their amounts are whole, so no float rounds them."""
    zero, one = in_pint(0, left, right), in_pint(1, left, right)
    if zero is None or one is None:
        return [(f"(pair 1{left} 1{right})", "rule-unproven")]
    step = one - zero
    if zero.denominator == 1:
        amount = step.denominator
        equal = f"{amount}{left} {zero + step * amount}{right}"
        other = f"{amount}{left} {zero + step * amount + 1}{right}"
    else:  # between temperatures, where some reading is a short decimal on both scales
        amount = next(n for n in range(1, 10) if ((zero + step * n) * 100).denominator == 1)
        equal = f"{amount}{left} {float(zero + step * amount)}{right}"
        other = f"{amount + 1}{left} {float(zero + step * amount)}{right}"
    return [(f"(pair {equal})", None), (f"(pair {other})", "rule-broken")]


def main(aicl: str) -> int:
    claims = [case for pair in itertools.product(UNITS.split(), repeat=2) for case in cases(*pair)]
    log = "".join(
        f"(do #a.{i} @a>@b {form})\n(ok #b.{i} @b>@a ^a.{i})\n(done #b.end{i} @b>@a ^a.{i})\n"
        for i, (form, _) in enumerate(claims)
    )
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "rules.aicl")
        rules.write_text(RULE)
        call = [aicl, "check", "--vocab", str(rules), "--format", "json"]
        output = subprocess.run(call, input=log, stdout=subprocess.PIPE, text=True, check=False).stdout
    found = {f["id"]: f["code"] for f in map(json.loads, output.splitlines()) if f["level"] == "error"}
    wrong = [(form, want, got) for i, (form, want) in enumerate(claims) if (got := found.get(f"b.{i}")) != want]
    for form, want, got in wrong:
        print(f"{form}: got {got}, want {want}")
    print(f"units: {len(claims) - len(wrong)} of {len(claims)} comparisons agree with pint {pint.__version__}")
    return int(bool(wrong))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1]))
