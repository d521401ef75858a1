# ruff: noqa: F401
from conformance.evidence.screening import Unjudgeable
from conformance.evidence.timeouts import new_trial
from conformance.implementations.model import Model
from conformance.triage.verdicts import check, judge, lacks

MODEL = Model()
