"""Random schedules of CronJobs. None has a slot in the next half hour, so none falls due in a run.

A CronJob is given a last run in the past, and its controller says at once what has come due since.
"""

from __future__ import annotations

from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from k8slab.api import Json

from .pods import timestamp
from .stories import maybe

ZONES = ("Etc/UTC", "America/New_York", "Europe/Berlin", "Asia/Kathmandu", "Australia/Adelaide",
         "Pacific/Kiritimati", "Pacific/Pago_Pago", "America/St_Johns")
HOURS = ("*", "*", "*/2", "1-23/3", "0", "9-17", "2,14", "5/6")
DAYS = ("*", "*", "*", "?", "1", "*/2", "10-20", "31", "1,15")
MONTHS = ("*", "*", "*", "*", "*/3", "JAN-jun", "7-12", "feb")
WEEKDAYS = ("*", "*", "*", "?", "0", "MON-FRI", "sat,sun", "*/2")
AT_MIDNIGHT = ("@daily", "@midnight", "@weekly", "@monthly", "@yearly")
DAY = 24 * 60  # In minutes.


def draw_timing(random: Random, minor: int) -> tuple[Json, list[Json], Json]:
    """The fields of a CronJob's spec that say when it runs, changes to them, and its status."""
    zone = random.choice(ZONES) if random.random() < 0.8 else None
    in_schedule = minor < 25 or (minor < 29 and random.random() < 0.3)
    prefix = f"CRON_TZ={zone} " if zone and in_schedule else ""
    now = datetime.now(ZoneInfo(zone or "Etc/UTC"))
    rest = " ".join(random.choice(field) for field in (HOURS, DAYS, MONTHS, WEEKDAYS))
    early, late = ((now - timedelta(minutes=ago)).minute for ago in (20, 12))
    schedules = [f"{early} {rest}"] * 5 + [f"{early},{late} {rest}", f"{early} * * * *"]
    if random.random() < 0.3:
        schedules = ["@every 6h", *(AT_MIDNIGHT if now.hour < 23 else ())]
    deadline = random.choice((10, 3600, (DAY + 15) * 60))
    spec = {"schedule": prefix + random.choice(schedules), **maybe(random, 0.15, suspend=True),
            "timeZone": None if in_schedule else zone,
            "concurrencyPolicy": random.choice(("Allow", "Forbid", "Replace")),
            **maybe(random, 0.3, startingDeadlineSeconds=deadline),
            **maybe(random, 0.5, successfulJobsHistoryLimit=0, failedJobsHistoryLimit=0)}
    changes: list[Json] = [{"suspend": not spec.get("suspend")}, {"startingDeadlineSeconds": None},
                           *[{"schedule": f"{prefix}{late} * * * *"}] * 2]
    last_run = timestamp(random.choice((0, 1, 3, 40, 400)) * DAY + 25)
    return spec, changes, maybe(random, 0.9, lastScheduleTime=last_run)
