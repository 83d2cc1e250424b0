"""Numbers as teachers type them, and points as a gradebook's mark."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal

KEEP = ("best", "last")  # Which of two chances counts.
ROUNDINGS = {"nearest": ROUND_HALF_UP, "up": ROUND_CEILING, "down": ROUND_FLOOR}


def is_hundredths(value: float) -> bool:
    return math.isfinite(value) and value == round(value, 2)


def hundredths(value: float) -> float:
    """Halves go up. `round` would take 6.125 down to 6.12, and 6.375 up to 6.38."""
    return float(Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


@dataclass(frozen=True)
class Scale:
    """How points become a gradebook's mark."""

    out_of: float | None = None  # None keeps each exercise's own maximum.
    step: float = 0.01
    rounding: str = "nearest"

    def convert(self, points: float, maximum: float, out_of: float | None = None) -> float:
        out_of = self.out_of or out_of or maximum
        # Hundredths first, as shown, so that 12.000000001 is never rounded up to 12.5.
        shown = Decimal(str(hundredths(points * (out_of / maximum))))
        step = Decimal(str(self.step))
        mark = (shown / step).to_integral_value(ROUNDINGS[self.rounding]) * step
        return out_of if shown >= Decimal(str(out_of)) else min(float(mark), out_of)
