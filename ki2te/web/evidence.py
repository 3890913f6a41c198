"""What papers and fact-checks say of a text. Failing to find out is a note, never an error."""

from dataclasses import dataclass, field

from ki2te.verify.results import Verification
from ki2te.web.checked import Checked
from ki2te.web.desk import Desk
from pipelines.errors import UserError


@dataclass(frozen=True)
class Evidence:
    claims: list[Verification] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def verify(desk: Desk, asked: Checked) -> list[Verification]:
    """A result for the claim, or for each of an article's claims."""
    from ki2te.verify import NO_CLAIMS

    if asked.error:
        raise UserError(asked.error)
    found = list(desk.verifier().verify_text(asked.text, asked.is_article))
    if not found:
        raise UserError(NO_CLAIMS)
    return found


def look_for_evidence(desk: Desk, asked: Checked) -> Evidence:
    try:
        claims = verify(desk, asked)
    except UserError as problem:
        return Evidence(notes=[str(problem)])
    # Why there is no verdict is said once, not for each claim.
    return Evidence(claims, [claim.meaning for claim in claims[:1] if claim.verdict is None])
