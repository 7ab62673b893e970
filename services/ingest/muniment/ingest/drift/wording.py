"""What the words around a mention say about it: that it is gone, made up, or a certain kind of thing."""

import re
from functools import cached_property

from muniment.ingest.passages import numbered_lines
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.outline import Passage

_LINES_AROUND = 3
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s+(?=[A-Z`:*])|\n\s*\n|\n\s*(?:[-*+|#]+|\d+\.)\s")
_MARKED = re.compile(r"(?::[\w:]+:)?`+[^`]*`+")
# In these, § is the mention, and a backtick is any other code span. "Rows are removed by §" must not match.
_GONE = re.compile(
    r"""§(?:,?\ (?:`|and|or|which|method|function|class|module|file))*\)?,?\ \(?
        (?: (?:(?:was|were|is|are|has|have|been|will|be|now|since|also|later)\ )*
            (?:removed|deleted|dropped|renamed|replaced|retired|deprecated|gone|no\ longer|never\ existed)
          | (?:does|do)(?:\ not|n't)\ exist | used\ to )
      | §.*\b(?:is|are)\ (?:\w+\ )?gone\b
      | \b(?: removed|deleted|dropped|rename[sd](?:\ from)?|replace[sd]|deprecated|formerly|previously|old|former
            | non-?existent|no(?:\ such|\ separate|\ more)?|instead\ of|rather\ than|unlike
            | (?:not|n't|longer)\ (?:have|provide|support|use)s? )
        (?:,?\ (?:`|and|or|the|an?|as|known|called|named|using|calling|method|function|class|module|file))*\ \(?§
      | \b(?: (?:removed|deprecated)\ (?:in|since)\ (?:version\ |v)?\d | until\ (?:\w+\ )?v?\d
            | (?:older|earlier|previous)\ (?:versions?|releases?|builds?) | ^previously | ^formerly )""",
    re.VERBOSE | re.IGNORECASE,
)
_ITEM = re.compile(r"\s*(?:[-*+]|\d+\.)\s|\s*\|")
_LONGEST_LIST = 30
_LIST_OF_GONE = re.compile(
    r"\b(?:removed?|deleted?|dropped|deprecated|obsolete|old|previously|formerly)\b", re.IGNORECASE
)
_LIST_OF_MADE_UP = re.compile(r"\b(?:e\.g|for example|such as|create|add|new|planned|would|could)\b", re.IGNORECASE)
_DONE = re.compile(r"\s*[-*] \[[xX]\] ")
_IMAGINED = re.compile(
    r"\b(?:hypothetical|made-up|imagine|suppose|planned|future|todo|not yet)\b|§ (?:\w+ )?(?:would|could|might)\b",
    re.IGNORECASE,
)
_OFFERED = re.compile(
    r"""\b(?: for\ (?:example|instance)|e\.?g|such\ as|let's|your|would|could|might|a\ new|save\ (?:it|this|the)
            | (?:create|add|define|write|make|implement)\ (?:an?|the|new)|(?:we|you)\ (?:\w+\ )?created?
            | (?:if|when)\ you|you've )\b.*§
      | ^[\W\d]*(?:create|add|define|write|implement|example)\b.*§
      | \b(?:called|named|create|(?-i:[A-Z])\w+'s)\ §""",
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"(?:^|[./_])(?:(?i:foo|bar|baz|xxx+|example|sample)(?![a-z])|(?i:my|your|some)[-_A-Z]|custom_|my(?!sql|py|st)[a-z]{3})"
    r"|FOO|Something|[a-z]_name(?:\.\w+)?$|\b[A-Z]\.[A-Z]\b"
)
_DEFINITION = re.compile(
    r"""\s*(?:(?:>>>|export|pub|public|async|data|suspend)\ )*+
        (?:def|class|function|fn|func?|val|struct|interface|module)\ (?:\w++\.)*+(\w++)\ ?(?:[(:<{]|extends|$)""",
    re.VERBOSE,
)
_KIND_WORDS = "function|method|class|helper|constant|struct|interface|type"
_CODE = re.compile(rf"(?:{_KIND_WORDS})s? §|§ (?:{_KIND_WORDS})\b")
_OTHER_WORDS = "table|column|setting|key|option|variable|flag|command|package|library|branch|folder|directory|job"
_SOMETHING_ELSE = re.compile(
    rf"(?:{_OTHER_WORDS})s? \(?(?:`(?:,| and| or) )*§|§(?:(?:,|,? and|,? or) `)* (?:\w+(?<!s) )?(?:{_OTHER_WORDS})s?\b"
)


class Wording:
    def __init__(self, passages: list[Passage]) -> None:
        self._lines = numbered_lines(passages)

    def is_generated(self, mention: Mention) -> bool:
        """Whether it only tells a tool to copy the symbol's own documentation here."""
        return self._lines.get(mention.line, "").lstrip().startswith((":::", ".. auto"))

    def says_it_is_gone(self, mention: Mention) -> bool:
        line = self._lines.get(mention.line, "")
        is_unlinked = re.search(rf"`!~?{re.escape(mention.text)}`", line)
        is_struck = re.search(rf"~~[^~]*{re.escape(mention.text)}[^~]*~~", line)
        is_listed = _DONE.match(line) or _LIST_OF_GONE.search(self._lead_in(mention))
        return bool(is_unlinked or is_struck or is_listed or _GONE.search(self._words(mention)))

    def says_it_is_made_up(self, mention: Mention) -> bool:
        """An example may well cite a real member of a real class, so for a dotted name that is not enough."""
        if _PLACEHOLDER.search(mention.name):
            return True
        if mention.form is MentionForm.DEFINITION:
            return False
        if self._lines.get(mention.line, "").lstrip().startswith("- [ ] "):
            return True
        if _LIST_OF_MADE_UP.search(self._lead_in(mention)):
            return True
        words = self._words(mention)
        is_offered = (mention.kind == "file" or "." not in mention.name) and _OFFERED.search(words)
        return bool(is_offered or _IMAGINED.search(words)) or not self._defined_in_samples.isdisjoint(
            mention.name.split(".")
        )

    def links_it_away(self, mention: Mention) -> bool:
        """Whether it is the text of a link to the web, other than one to this very path on a branch."""
        link = re.search(rf"{re.escape(mention.text)}`*\]\((https?:[^\s)#]*)", self._lines.get(mention.line, ""))
        return bool(link and not re.search(rf"/(?:main|master|dev\w*|HEAD)/{re.escape(mention.name)}$", link[1]))

    def calls_it_code(self, mention: Mention) -> bool:
        """As in "the function `renew`"."""
        return bool(_CODE.search(self._words(mention)))

    def calls_it_something_else(self, mention: Mention) -> bool:
        """As in "the `auth_user` table"."""
        words = self._words(mention)
        if mention.name.rpartition(".")[2].startswith("With"):  # Go calls such a function an option.
            words = words.replace("option", "")
        return mention.kind != "fn" and bool(_SOMETHING_ELSE.search(words))

    def places_it_in(self, mention: Mention, file: Mention) -> bool:
        """As in "`renew` in `loans.py`"."""
        name, path = (rf"`+{re.escape(each.text)}`+" for each in (mention, file))
        pattern = rf"{name},?\s+(?:\w+\s+){{0,2}}\(?(?:in|from)\s+{path}|{path}\s+(?:defines|exports|has)\s+{name}"
        return bool(re.search(pattern, self.sentence(mention)))

    def sentence(self, mention: Mention) -> str:
        before = "".join(self._lines.get(n, "") + "\n" for n in range(mention.line - _LINES_AROUND, mention.line))
        rest = "\n".join(self._lines.get(n, "") for n in range(mention.line, mention.line + _LINES_AROUND + 1))
        head, found, tail = rest.partition(mention.text)
        return _SENTENCE_END.split(before + head)[-1] + found + _SENTENCE_END.split(tail)[0]

    def _lead_in(self, mention: Mention) -> str:
        """The sentence that ends in a colon above the list or table that holds it."""
        if not _ITEM.match(self._lines.get(mention.line, "")):
            return ""
        above = (self._lines.get(mention.line - step, "") for step in range(1, _LONGEST_LIST))
        line = next((line for line in above if line.strip() and not _ITEM.match(line) and line[0] != " "), "")
        return _SENTENCE_END.split(_MARKED.sub("`", line))[-1] if line.rstrip("* ").endswith(":") else ""

    def _words(self, mention: Mention) -> str:
        marked = _MARKED.sub(lambda span: "§" if mention.text in span[0] else "`", self.sentence(mention))
        return " ".join(marked.replace(mention.text, "§").replace("*", "").split())

    @cached_property
    def _defined_in_samples(self) -> set[str]:
        return {found[1] for line in self._lines.values() if (found := _DEFINITION.match(line))}
