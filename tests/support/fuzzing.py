"""Seeded bad input: damaged copies of good text, and values of every wrong kind."""

ODD_TEXTS = [
    *("", " ", ".", "..", "/", "../../outside", "a/../../b", "~", "\\", "C:\\x", "-1", "0", "9" * 30, "²", "--help"),
    *("\0", "a\0b", "\n", "\r\n", "\x1b[2J", "\u202e", "\ufeff", "İß", "e\u0301", "日本", "🦉", "\u2028", "%00", "%"),
    *("*", "**", "(", "[", "{0}", "%s", "'", '"', "`", "';--", "a:b", "AND", "NOT (", "#", "@", "::", "a" * 300),
    *("sym://", "sym://main/", "sym://main/#", "sym://x/y#fn:", "vault://event/", "HEAD~99", "HEAD^{tree}", ":/", "@{"),
    *("a/" * 3000, "x" * 5000, "word " * 700, "(" * 3000, "0" * 64),
]
ODD_NUMBERS = [0, 1, 2, -1, 10, 11, 50, 51, 2**31, 2**63, -(2**63), 10**30, 0.5, 1e308]
SYNTAX = [
    *("[[", "]]", "![[", "|", "\\|", "#", "#^", "[", "](", ")", "<", ">", "<!--", "-->", "`", "```", "~~~", "---\n"),
    *("\n", "\n\n", "\n> ", "\n- ", "\n    ", "\t", "===\n", ".. ", "::", ":func:`", "`_", "&a ", "*a", "!!", "<<: "),
    *("{", "}", '"', "'", ":", ": ", ",", "=", "\\", "/", "../", "**", "!", "?", "%%", "$$", "1e999", "null", "[]"),
]


def damaged(rng, text):
    for _ in range(rng.randint(1, 6)):
        start = rng.randint(0, len(text))
        end = min(start + rng.choice([0, 0, 1, 3, 20, 200]), len(text))
        inserted = rng.choice([rng.choice(SYNTAX), rng.choice(SYNTAX) * 40, rng.choice(ODD_TEXTS)[:400], ""])
        text = text[:start] + rng.choice([inserted, inserted, text[start:end] * 3]) + text[end:]
    return text


def damaged_bytes(rng, data):
    start = rng.randrange(len(data))
    flipped = data[:start] + bytes([data[start] ^ 1 << rng.randrange(8)]) + data[start + 1 :]
    return rng.choice([flipped, flipped, data[:start], data[:start] + rng.randbytes(9) + data[start:]])


def any_value(rng, depth=2):
    if depth and rng.random() < 0.4:
        items = [any_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
        return rng.choice([items, {rng.choice(ODD_TEXTS): item for item in items}])
    return rng.choice([rng.choice(ODD_TEXTS), rng.choice(ODD_NUMBERS), True, None])
