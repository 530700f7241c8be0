"""CronJobs, each with the Job of its last run."""

from __future__ import annotations

from .objects import owned_by, resource, template
from .plan import BORN, Object, Workload, stamp


def job_labels(w: Workload) -> Object:
    return {
        "batch.kubernetes.io/controller-uid": w.revision_uid,
        "batch.kubernetes.io/job-name": w.revision,
    }


def cron_job(w: Workload) -> Object:
    spec = {
        "concurrencyPolicy": "Forbid",
        "failedJobsHistoryLimit": 1,
        "jobTemplate": {"spec": {"template": template(w, {})}},
        "schedule": "17 3 20 * *",
        "successfulJobsHistoryLimit": 1,
        "suspend": False,
        "timeZone": "Etc/UTC",
    }
    status = {"lastScheduleTime": stamp(w.started), "lastSuccessfulTime": stamp(w.started + 41)}
    return resource("CronJob", w.name, w.namespace, w.uid, BORN, {"spec": spec, "status": status},
                    generation=1)


def job(w: Workload) -> Object:
    ended = stamp(w.started + 41)
    spec = {
        "backoffLimit": 6,
        "completionMode": "NonIndexed",
        "completions": 1,
        "manualSelector": True,  # So that a real API server keeps the selector.
        "parallelism": 1,
        "selector": {"matchLabels": {"batch.kubernetes.io/job-name": w.revision}},
        "suspend": False,
        "template": template(w, {"batch.kubernetes.io/job-name": w.revision}),
    }
    status = {
        "completionTime": ended,
        "conditions": [
            {"type": kind, "status": "True", "reason": "CompletionsReached",
             "lastProbeTime": ended, "lastTransitionTime": ended}
            for kind in ("SuccessCriteriaMet", "Complete")
        ],
        "ready": 0,
        "startTime": stamp(w.started),
        "succeeded": 1,
        "terminating": 0,
        "uncountedTerminatedPods": {},
    }
    return resource("Job", w.revision, w.namespace, w.revision_uid, w.started,
                    {"spec": spec, "status": status}, generation=1, labels=w.labels,
                    ownerReferences=owned_by(w.kind, w.name, w.uid))
