"""How the author read the data, and what they declared about them."""

from dataclasses import dataclass, field
from typing import Literal

from genbits.tables.dates import DateOrder
from genbits.tables.spellings import Spelling


@dataclass(frozen=True)
class Reading:
    """`verify` reads the data alike.

    `untidy` names the columns of numbers or dates that held other things too. `spellings` say how the columns that
    the model uses spelled their numbers, which format 1 does not record. `independent`, `trust_repeats` and `keep`
    overrule checks, and the certificate says so. `as_decimals` reads float32 numbers as CSV spells them.
    """

    target: str | None = None
    group: str | None = None
    label_case: Literal["keep", "ignore"] | None = None
    label_na: Literal["keep", "drop"] | None = None
    decimal_mark: Literal["point", "comma"] | None = None
    date_order: DateOrder | None = None
    trust_repeats: bool = False
    labels: Literal["text", "integer", "boolean"] = "text"
    dropped: tuple[str, ...] = ()
    untidy: tuple[str, ...] = ()
    spellings: dict[str, Spelling] | None = field(default=None, hash=False)
    independent: bool = False
    keep: tuple[str, ...] = ()
    as_decimals: bool = False

    @property
    def is_format_1(self) -> bool:
        return self.spellings is None
