"""Checking a claim against the stored papers and fact-checks."""

from ki2te.verify.picking import NO_CLAIMS, claims_in
from ki2te.verify.results import Citation, Evidence, FactCheck, Verification
from ki2te.verify.verifier import Verifier

__all__ = [
    "NO_CLAIMS",
    "Citation",
    "Evidence",
    "FactCheck",
    "Verification",
    "Verifier",
    "claims_in",
]
