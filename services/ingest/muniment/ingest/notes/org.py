"""Read Emacs Org files: titles, headlines, tags, links, and the ids and aliases of org-roam."""

import re

from muniment.ingest.notes.draft import Draft
from muniment.ingest.notes.inline import read_names
from muniment.shared.notes import MentionForm

_HEADLINE = re.compile(r"(\*++) ++(?:(?:TODO|DONE) ++)?(?:\[#\w\] ++)?(.*)")
_TAGS = re.compile(r" (:(?:[\w@]++:)++)\s*+$")
_KEYWORD = re.compile(r"\s*+(?:#\+|:)([\w-]++): ++(.*)")
_BLOCK = re.compile(r"\s*+#\+begin_(src|example|comment|export)\b *+(\S*+)", re.IGNORECASE)
_INLINE = re.compile(
    r"""\[\[(?P<target>[^\[\]]++)\](?:\[[^\[\]]*+\])?\] | \b(?P<plain>(?:file|id):[^\s\]>]*[^\s\]>.,;)])
    | (?<![^\s("'])(?P<mark>[=~])(?P<code>[^\s=~][^=~]{0,200}+)(?P=mark)(?!\w)""",
    re.VERBOSE,
)


def read_org(lines: list[str], draft: Draft) -> None:
    is_preamble, index = True, 0
    while index < len(lines):
        line, index = lines[index], index + 1
        if block := _BLOCK.match(line):
            closing = f"#+end_{block[1].lower()}"
            end = next((at for at in range(index, len(lines)) if lines[at].strip().lower() == closing), len(lines))
            if block[1].lower() in ("src", "example"):
                draft.add_sample("\n".join(lines[index:end]), index + 1, block[2])
            index = end + 1
        elif keyword := _KEYWORD.match(line):
            _read_keyword(keyword[1].lower(), keyword[2].strip(), index, is_preamble, draft)
        elif headline := _HEADLINE.match(line):
            is_preamble = False
            _read_headline(headline, index, draft)
        elif not line.lstrip().startswith(("# ", ": ")):
            _read_inline(line, index, draft)


def _read_keyword(key: str, value: str, line: int, is_preamble: bool, draft: Draft) -> None:
    note = draft.note
    if is_preamble:
        note.properties.setdefault(key, []).append(value)
    if key == "title":
        draft.set_title(value)
    elif key in ("id", "custom_id"):
        draft.labels.append(value.lower())
    elif key == "filetags":
        for tag in re.split(r"[:\s]", value):
            draft.add_tag(tag)
    elif key in ("roam_aliases", "roam_alias"):
        note.aliases += [quoted or word for quoted, word in re.findall(r'"([^"]++)"|(\S++)', value)]
    elif key == "include" and (file := re.match(r'"([^"]++)"|\S++', value)):
        draft.add_address((file[1] or file[0]).partition("::")[0], line, embeds=True)


def _read_headline(headline: re.Match[str], line: int, draft: Draft) -> None:
    text = headline[2]
    if tags := _TAGS.search(text):
        text = text[: tags.start()]
        for tag in tags[1].split(":"):
            draft.add_tag(tag)
    # The title stands above every headline, so none of them is the title.
    draft.add_heading(len(headline[1]) + 1, re.sub(r"\[\[(?:[^\[\]]*+\]\[)?([^\[\]]*+)\]\]", r"\1", text), line)
    _read_inline(text, line, draft)


def _read_inline(text: str, line: int, draft: Draft) -> None:
    for match in _INLINE.finditer(text):
        if match["code"]:
            draft.add_mention(match["code"], line, MentionForm.CODE)
        else:
            _read_link(match["target"] or match["plain"], line, draft)
    read_names(_INLINE.sub(" ", text), line, draft)


def _read_link(target: str, line: int, draft: Draft) -> None:
    scheme, _, rest = target.partition(":")
    if scheme == "id":
        draft.add_role("ref", rest, line)
    elif scheme == "file" or target.startswith(("./", "../")):
        draft.add_address(target.removeprefix("file:").partition("::")[0], line)
    elif scheme == "roam" or not (rest or target.startswith(("*", "#"))):
        draft.add_wikilink(rest or target, line)
