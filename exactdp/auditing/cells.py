r"""Numbers as people type them, such as ``V(H) = \frac{625}{17}`` or ``36 13/17``, rewritten as plain arithmetic."""

import re
from unicodedata import normalize

from exactdp.numbers.reading import plain_minus

MAX_TYPED = 2_000  # characters. A longer cell is a plain number, or none.

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_RELATION = re.compile(r"[=≈≃≅~]|\\approx|\\simeq")
RUNS_ON = re.compile(
    r"(?:^|[=≈:]) ?[-−]?[0-9][0-9.,/%]{,99}(?:[,;\n]| and) ?[^\W\d][\w*]{,40}(?:\([^=]{,80}\))? ?[=≈:]"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\[$,;! ()\[\]]|\\(?:left|right|displaystyle)|[$€£¥]", ""),
        (r"^(\*\*?|`)([^*`]+)\1$|\\(?:boxed|textbf|mathbf)\{(.*)\}$", r"\2\3"),
        (r"(?i)(?<=[0-9]) ?\(?(?:approx\.?|rounded|(?<=[ (])(?:to )?[0-9] ?(?:d\.?p|s\.?f)\.?)\)?$", ""),
        (r"\\infty", "inf"),
        (r"(?i)^(?:about|approx(?:\.|imately)?|ca\.|roughly) ", ""),
        (r"(?i)(?<=[0-9]) (?!hundred|thousand|[mb]illion|[mb]n|mio|per|pi|inf)[^\W\d_]{2,}$", ""),  # a unit
        (r"\\(?:times|cdot)|(?<=[0-9)]) ?x ?(?=[0-9(])", "*"),
        (r"\\div|÷|⁄", "/"),
        (r"\\(%)|\{([.,])\}", r"\1\2"),
        (r"\\[ld]?dots|\.\.\.", "…"),
        (r"\\[dt]?frac ?\{ ?([0-9]+) ?\} ?\{ ?([0-9]+) ?\}", r" \1/\2"),
        *[(r"\\[dt]?frac ?\{([^{}]*)\} ?\{([^{}]*)\}", r"((\1)/(\2))")] * 3,  # from the inside out
        (r"\{([^{}]*)\}", r"(\1)"),
        (r"^(?:\w+\.)?(?:float[0-9]*|int[0-9]*|tensor|array|Decimal)\('?([^,']*)'?(?:, ?dtype=[\w.]+)?\)$", r"\1"),
        (r"^(?:Fraction|Rational|mpq)\(([-0-9]+), ?([0-9]+)\)$", r"\1/\2"),
        (r"(?<=[0-9])//(?=[0-9])", "/"),
        (r"^ ?([-+]?) ?([0-9]+) +([0-9]+/[0-9]+)$", r"\1(\2+\3)"),
        (r"^([-+]?[0-9.,]+) ?[*×·] ?10 ?(?:\^|\*\*) ?\(?([-+]?[0-9]+)\)?$", r"\1e\2"),
        (r"(?<=[.,])([0-9]+)\.$|[,;]$", r"\1"),  # the punctuation of a sentence
    ]
]


def last_side(text: str) -> str:
    """What stands after the last sign of equality, unless a figure runs on into a statement about something else.

    >>> last_side("V(H) = 625/17 ≈ 36.76"), last_side("π(L): Recharge"), last_side("36.76, γ = 0.9")
    ('36.76', 'Recharge', '36.76, γ = 0.9')
    """
    return text if RUNS_ON.search(text) else re.sub(r"^[^:0-9][^:]*:", "", _RELATION.split(text)[-1]).strip()


def plain_arithmetic(cell: str) -> str:
    r"""The cell without its label, its markup and its currency.

    >>> [plain_arithmetic(cell) for cell in [r"$\frac{625}{17}$", "-36 13/17", "3.6×10⁻²", "V(H)=36.76."]]
    ['625/17', '-(36+13/17)', '3.6e-2', '36.76']
    """
    text = re.sub("[⁰¹²³⁴-⁹⁻⁺]+", lambda power: "^" + power[0].translate(_SUPERSCRIPTS), last_side(cell))
    text = " ".join(plain_minus(normalize("NFKC", re.sub("[¼-¾⅐-⅞]", r" \g<0>", text))).split())
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text).strip()
    return text
