"""Whether a column says where an isolate came from, or what was found in it."""

import re
from collections.abc import Collection

from assaystat.tables.columns.headings import heading
from assaystat.tables.columns.roles import SIGN_WORDS, VALUE_WORDS
from assaystat.tables.spelling import words
from assaystat.tables.values.organisms import is_microbe
from assaystat.tables.values.species import is_host

_ORIGIN = re.compile(
    r"\b(?:sero(?:var|type|group)|(?:sub)?species|organism|lineage|clade|st|mlst|sequence type"
    r"|source|origin|specimen|spec|sample type|matrix|site|host|animal|commodity|product|food"
    r"|lab|laboratory|agency|hospital|institution|clinic|cent(?:re|er)|ward|department|setting"
    r"|farm|herd|region|state|province|county|country|district|city|location|programm?e?"
    r"|age|sex|gender|travel\w*|import\w*|(?:in|out)patient|icu)s?\b"
)
_METHOD = re.compile(r"\b(?:method|platform|panel|plate|card|standard)s?\b")
_FINDING = re.compile(
    rf"\b(?:{SIGN_WORDS}|{VALUE_WORDS}|zones?|concl\w*|interp\w*|sir|ris|calls?|\w*resist\w*"
    r"|suscept\w*|(?:pheno|geno)type|genes?|determinants?|mutations?|plasmids?|mechanisms?"
    r"|pattern|profile|amr|mdr|esbl|pcr|\w*lactamase|carbapenemase)\b"
)
# A whole cell that is a call, a test's reading or a sign.
_CALL = re.compile(
    r"[sirx]|ns|sdd|n?wt|[-+<>=]+|pos(?:itive)?|neg(?:ative)?|present|absent|(?:not )?detected"
    r"|sens\w*|intermediate|none"
)
_YES_OR_NO = re.compile(r"y|yes|n|no|t|true|f|false|[01]")
# A word of a cell that names a resistance, its gene or a mutation such as S83L.
_RESISTANCE = re.compile(
    r"resist|suscep|wild.?type|\b(?:bla[a-z]{1,4}|mec[abc]|van[ab]|qnr\w*|gyr[ab]|par[ce]|mcr"
    r"|tet\W?[a-z]|sul\d|aac|aad\w*|aph|erm\W?[a-z]|dfr\w*|flor|ctx.?m|tem|shv|oxa|cmy|kpc|ndm|vim"
    r"|ampc|esbl|m[rs]sa|m[rs]sp|vre|[mx]dr"
    r"|[ac-ik-np-tvwy]\d{2,3}[ac-ik-np-tvwy]\b)(?![a-z])"
)


def names_origin(header: str, labels: Collection[str] = ()) -> bool:
    """Whether the column plainly holds a serovar, source, lab, region or the like."""
    creatures = sum(is_host(label) or is_microbe(label) for label in labels)
    text = words(header)
    return bool(_ORIGIN.search(text) and not _METHOD.search(text)) or 2 * creatures > len(labels)


def names_finding(header: str) -> bool:
    """Whether the header is that of a result, a call, a drug or a gene."""
    text = words(header)
    drug = heading(header).known or _RESISTANCE.search(text)
    return bool(_FINDING.search(text) or (drug and not names_origin(header)))


def holds_findings(header: str, labels: Collection[str]) -> bool:
    """Whether these distinct lower-case cells are calls, genes, or lists of genes or drugs."""
    if not labels:
        return False
    if all(map(_YES_OR_NO.fullmatch, labels)):  # as a gene's presence is written
        return not names_origin(header)
    if all(map(_CALL.fullmatch, labels)):
        return True
    findings = {label for label in labels if _RESISTANCE.search(label)}
    if not names_origin(header):  # as a country, NOR is no drug
        findings |= set(filter(_names_drug, labels))
    return 3 * len(findings) >= len(labels)


def _names_drug(label: str) -> bool:
    return any(heading(word).known for word in re.findall(r"[a-z]{3,}", label))
