"""Bringing the model.json of each released format up to the present one.

Format 1 left its constants in the code. They are written out here, and never change.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import to_builtins

from isoword.model.options import FORMAT_1_DECODING

Header = dict[str, Any]


def from_format_1(old: Header, array: Callable[[str], np.ndarray]) -> Header:
    new = dict(old)
    mfcc, normaliser = new.pop("mfcc"), new.pop("normaliser")
    if mfcc is None:
        hop_s = 0.01
        front_end = {
            "kind": "given",
            "settings": {"dimensions": len(array(normaliser["mean"]))},
            "arrays": {},
        }
    else:
        hop_s = mfcc["hop"] / mfcc["sample_rate"]
        settings = {key: mfcc[key] for key in ("sample_rate", "window", "hop", "cepstra")}
        settings |= {
            "preemphasis": 0.97,
            "range_db": 70.0,
            "floor_power": 1e-10,
            "level_frames": 0,
            "pitch": None,
        }
        front_end = {"kind": "mfcc", "settings": settings, "arrays": {"filters": mfcc["filters"]}}
    normalising = {"loud": 0.25, "quiet_weight": 0.2, "mean_prior_frames": 30, "variance_prior_frames": 300}
    endpoints = {  # it counted frames, whatever their hop
        "loud": 0.25,
        "smoothing_s": 5 * hop_s,
        "margin_s": 20 * hop_s,
        "gap_s": 25 * hop_s,
        "least_mass": 0.3,
        "edge_s": 2 * hop_s,
        "core": 0.0,
        "reach_s": 20 * hop_s,
        "longest_s": None,
        "narrow_core": 0.0,
    }
    return new | {
        "format": 2,
        "feature_sets": [
            {"front_end": front_end, "reduction": None, "normaliser": normaliser | {"options": normalising}}
        ],
        "members": [member | {"feature_set": 0, "weight": 1.0, "network": None} for member in old["members"]],
        "endpoints": endpoints,
        "decoding": to_builtins(FORMAT_1_DECODING),
        "verifier": None,
    }


MIGRATIONS = {1: from_format_1}
"""From each format to the next."""
