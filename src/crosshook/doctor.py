"""Checks whether the wiring works on this machine. It changes nothing."""

from crosshook.reports.doctor import examine
from crosshook.reports.doctor.diagnosis import NOTE, PROBLEM, Diagnosis
from crosshook.reports.doctor.machine import Installation, installations

__all__ = ["NOTE", "PROBLEM", "Diagnosis", "Installation", "examine", "installations"]
