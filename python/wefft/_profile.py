"""Where a plan's time has gone."""

from typing import NamedTuple

from wefft import _core
from wefft._structs import Struct


class Spread(NamedTuple):
    """A figure on this rank, and its least and its most over all ranks."""

    own: float
    least: float
    most: float


class Profile(NamedTuple):
    """Totals over all executions of a plan so far, as in wefft_profile."""

    executions: int
    seconds: Spread
    pass_seconds: Spread
    transfer_seconds: Spread
    wait_seconds: Spread
    bytes_sent: Spread


def profile_of(plan: int) -> Profile:
    totals = [Struct("wefft_profile") for _ in Spread._fields]
    _core.plan_profile(plan, *(struct.address for struct in totals))
    figures = (Spread(*(struct[name] for struct in totals)) for name in Profile._fields[1:])
    return Profile(totals[0]["executions"], *figures)
