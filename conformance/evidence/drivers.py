"""What the suite knows of each driver, so that no other module has to test a driver's name.

A driver's model is in `refmodel.run`, its generator in `strategies`, and its laws are those whose
ids start with its name. The first two are lower layers, which have tables of their own.
"""

from __future__ import annotations

from dataclasses import dataclass

from refmodel.case import Driver


@dataclass(frozen=True)
class DriverRecord:
    name: Driver
    rewrites: bool  # Whether its outcomes have IR and a trace.
    fuzz_weight: int  # Its share of the cases in `fuzz`.


DRIVERS: dict[str, DriverRecord] = {
    record.name: record
    for record in (
        DriverRecord("verify", rewrites=False, fuzz_weight=1),
        DriverRecord("conversion", rewrites=True, fuzz_weight=12),
        DriverRecord("greedy", rewrites=True, fuzz_weight=7),
        DriverRecord("walk", rewrites=True, fuzz_weight=1),
    )
}
