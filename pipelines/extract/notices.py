"""How error pages and consent walls word themselves. The patterns match lower-case text."""

import re

_STATUS = r"(?:oops|sorry|error|http|fehler|erreur|[45]\d\d)\W*"
_ERRORS = (
    r"(?:(?:the|this|that|requested) ){0,2}(?:page|file|article|post|content|url)? ?"
    r"(?:(?:was |is )?not|(?:can.?t|cannot|could ?n.t|could not) be) (?:found|available)",
    r"(?:this |that )?page (?:does ?n.t|does not|no longer) exists?",
    r"nothing found|we (?:can|could).{1,4}t find (?:that|this|the) page.{0,30}",
    r"access (?:to this page has been )?denied|forbidden|unauthorized|you have been blocked",
    r"bad (?:request|gateway)|too many requests|gateway time-?out|something went wrong",
    r"(?:internal )?server error|service (?:temporarily )?unavailable",
    r"error establishing a database connection|unavailable for legal reasons",
    r"just a moment|attention required|security check|checking your browser.{0,60}",
    r"are you a (?:robot|human)",
    r"(?:this )?account (?:has been )?suspended|(?:site )?(?:under|down for) maintenance",
    r"(?:this |the )?(?:domain|website|\S+\.\w+) (?:name )?(?:is|may be) for sale",
    r"seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada",
    r"pagina non trovata|página não encontrada|pagina niet gevonden|страница не найдена",
)
# To be matched against a whole title, so that "Missing sailor not found" stays news.
ERROR_TITLE = re.compile(
    rf"(?:{_STATUS}){{0,4}}(?:{'|'.join(_ERRORS)}|{_STATUS})\W*(?:{_STATUS}){{0,2}}"
)
ERROR_TEXT = re.compile(
    r"(?:page|article|url) (?:that )?you(?:.re| are| were| have)? (?:looking for|requested)"
    r"|you (?:do not|don.t) have permission to access|verify (?:that )?you are (?:a )?human"
    r"|unavailable in (?:most european countries|your (?:country|region|location))"
)
NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|activate) javascript|javascript (?:is|must be) (?:required|(?:dis|en)abled)"
)
ASKS_CONSENT = re.compile(
    r"\b(?:(?:we|partners) (?:also )?use|(?:web)?site uses|wir (?:verwenden|nutzen)|utilisons"
    r"|utilizamos|usamos|utilizziamo)\b"
    r"[^.“\"]{0,80}\bcookies?\b"
    r"|\b(?:accept|reject) all\b|\bwe value your privacy|\byour privacy (?:choices|settings)"
)
CONSENT_TITLE = re.compile(
    r"(?:before you continue(?: to \S+)?|we value your privacy|your privacy choices"
    r"|(?:cookie|privacy) (?:consent|settings|preferences))\W*"
)
