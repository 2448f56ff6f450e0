"""Detectors."""

from scrubgym.detect.finding import Detector

DETECTORS: tuple[Detector, ...] = ()
