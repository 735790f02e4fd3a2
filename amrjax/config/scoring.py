"""The config keys under `score`, and named sets of their values, called scoring protocols."""

from dataclasses import dataclass
from typing import Literal

Tokeniser = Literal["13a", "none", "intl", "char", "zh"]
ProtocolName = Literal["detokenised", "bai", "song"]


@dataclass(frozen=True)
class ScoreSettings:
    """The options of sacrebleu."""

    lowercase: bool = False
    tokeniser: Tokeniser = "13a"
    cased_ter: bool = False


PROTOCOLS: dict[ProtocolName, ScoreSettings] = {
    "detokenised": ScoreSettings(),
    "bai": ScoreSettings(lowercase=True, tokeniser="none"),
    "song": ScoreSettings(tokeniser="none", cased_ter=True),
}
